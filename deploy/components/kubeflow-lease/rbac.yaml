apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reckon-lease, namespace: kubeflow-workspaces}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, list, watch, create, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: reckon-lease, namespace: kubeflow-workspaces}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reckon-lease}
subjects: [{kind: ServiceAccount, name: reckon, namespace: reckon-system}]
