apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: reckon-devworkspaces-admission}
rules:
  - {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
  - {apiGroups: [""], resources: [pods], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: reckon-devworkspaces-admission}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reckon-devworkspaces-admission}
subjects: [{kind: ServiceAccount, name: reckon, namespace: reckon-system}]
---
# The kinds that a kubernetes component may hold. Add a rule with these verbs to allow another.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: reckon-devworkspaces-components}
rules:
  - apiGroups: [""]
    resources: [configmaps, persistentvolumeclaims, pods, secrets, serviceaccounts, services]
    verbs: &keep [get, create, patch, delete]
  - {apiGroups: [apps], resources: [deployments], verbs: *keep}
  - {apiGroups: [batch], resources: [jobs], verbs: *keep}
  - {apiGroups: [networking.k8s.io], resources: [ingresses], verbs: *keep}
  - {apiGroups: [route.openshift.io], resources: [routes], verbs: *keep}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: reckon-devworkspaces-components}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reckon-devworkspaces-components}
subjects: [{kind: ServiceAccount, name: reckon, namespace: reckon-system}]
