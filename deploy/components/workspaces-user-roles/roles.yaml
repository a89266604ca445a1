apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: reckon-workspaces-view
  labels: {rbac.authorization.kubeflow.org/aggregate-to-kubeflow-view: "true"}
rules:
  - {apiGroups: [kubeflow.org], resources: [workspaces, workspaces/status], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: reckon-workspaces-edit
  labels:
    rbac.authorization.kubeflow.org/aggregate-to-kubeflow-edit: "true"
    rbac.authorization.kubeflow.org/aggregate-to-kubeflow-admin: "true"
rules:
  - apiGroups: [kubeflow.org]
    resources: [workspaces]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
