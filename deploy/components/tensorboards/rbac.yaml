apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: reckon-tensorboards}
rules:
  - {apiGroups: [tensorboard.kubeflow.org], resources: [tensorboards], verbs: [get, list, watch]}
  - {apiGroups: [tensorboard.kubeflow.org], resources: [tensorboards/status], verbs: [patch]}
  # Where owner references are policed, a child's blockOwnerDeletion needs this.
  - {apiGroups: [tensorboard.kubeflow.org], resources: [tensorboards/finalizers], verbs: [update]}
  - {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [list, watch]}
  # Children go with their Tensorboard, by garbage collection.
  - {apiGroups: [""], resources: [services], verbs: [get, list, watch, create, patch]}
  - {apiGroups: [apps], resources: [deployments], verbs: [get, list, watch, create, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: reckon-tensorboards}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reckon-tensorboards}
subjects: [{kind: ServiceAccount, name: reckon, namespace: reckon-system}]
