apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: reckon-workspaces}
rules:
  - {apiGroups: [kubeflow.org], resources: [workspaces, workspacekinds], verbs: [get, list, watch, patch]}
  - {apiGroups: [kubeflow.org], resources: [workspaces/status, workspacekinds/status], verbs: [patch]}
  # Where owner references are policed, a child's blockOwnerDeletion needs this.
  - {apiGroups: [kubeflow.org], resources: [workspaces/finalizers], verbs: [update]}
  - apiGroups: [""]
    resources: [configmaps, events, namespaces, persistentvolumeclaims, pods]
    verbs: [get, list, watch]
  # Children go with their Workspace, by garbage collection.
  - {apiGroups: [""], resources: [serviceaccounts, services], verbs: [get, list, watch, create, patch]}
  - {apiGroups: [apps], resources: [statefulsets], verbs: [get, list, watch, create, patch]}
  # A binding is deleted when its role leaves the kind.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [rolebindings]
    verbs: [get, list, watch, create, patch, delete]
  # A kind may name any ClusterRole. Add resourceNames here to allow only some.
  - {apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles], verbs: [bind]}
  # A StatefulSet does not replace a pod that never became ready.
  - {apiGroups: [""], resources: [pods], verbs: [delete]}
  # For podExec activity probes.
  - {apiGroups: [""], resources: [pods/exec], verbs: [get, create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: reckon-workspaces}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reckon-workspaces}
subjects: [{kind: ServiceAccount, name: reckon, namespace: reckon-system}]
