apiVersion: v1
kind: ServiceAccount
metadata: {name: reckon, namespace: reckon-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: reckon-core}
rules:
  # Its UID tells this cluster's journal from another's.
  - {apiGroups: [""], resources: [namespaces], resourceNames: [kube-system], verbs: [get]}
  - {apiGroups: [events.k8s.io], resources: [events], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: reckon-core}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reckon-core}
subjects: [{kind: ServiceAccount, name: reckon, namespace: reckon-system}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reckon-lease, namespace: reckon-system}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, list, watch, create, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: reckon-lease, namespace: reckon-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reckon-lease}
subjects: [{kind: ServiceAccount, name: reckon, namespace: reckon-system}]
