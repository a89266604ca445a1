apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: reckon-istio}
rules:
  - {apiGroups: [networking.istio.io], resources: [virtualservices], verbs: [get, list, watch, create, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: reckon-istio}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reckon-istio}
subjects: [{kind: ServiceAccount, name: reckon, namespace: reckon-system}]
