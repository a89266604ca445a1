apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: reckon-tensorboards-rwo}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: reckon-tensorboards-rwo}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reckon-tensorboards-rwo}
subjects: [{kind: ServiceAccount, name: reckon, namespace: reckon-system}]
