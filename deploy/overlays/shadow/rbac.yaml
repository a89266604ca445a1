apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: reckon-shadow}
rules:
  - {apiGroups: [kubeflow.org], resources: [workspaces, workspacekinds], verbs: [get, list, watch]}
  - apiGroups: [""]
    resources: [configmaps, events, namespaces, persistentvolumeclaims, pods, serviceaccounts, services]
    verbs: [get, list, watch]
  - {apiGroups: [apps], resources: [statefulsets], verbs: [get, list, watch]}
  - {apiGroups: [rbac.authorization.k8s.io], resources: [rolebindings], verbs: [get, list, watch]}
  - {apiGroups: [networking.istio.io], resources: [virtualservices], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: reckon-shadow}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reckon-shadow}
subjects: [{kind: ServiceAccount, name: reckon, namespace: reckon-shadow}]
