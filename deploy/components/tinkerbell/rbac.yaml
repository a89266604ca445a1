# What a Hardware's references name needs a role of yours; examples/tinkerbell has one.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: reckon-tinkerbell}
rules:
  # A Hardware is patched to toggle allowPXE, and a Workflow to mark it as sensitive.
  - {apiGroups: [tinkerbell.org], resources: [hardware, workflows], verbs: [get, list, watch, patch]}
  - {apiGroups: [tinkerbell.org], resources: [workflows/status], verbs: [patch]}
  # Where owner references are policed, a Job's blockOwnerDeletion needs this.
  - {apiGroups: [tinkerbell.org], resources: [workflows/finalizers], verbs: [update]}
  - {apiGroups: [tinkerbell.org], resources: [templates], verbs: [list, watch]}
  # Only what an earlier run has left is deleted.
  - {apiGroups: [bmc.tinkerbell.org], resources: [jobs], verbs: [get, list, watch, create, delete]}
  - {apiGroups: [bmc.tinkerbell.org], resources: [tasks], verbs: [get, list, watch, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: reckon-tinkerbell}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reckon-tinkerbell}
subjects: [{kind: ServiceAccount, name: reckon, namespace: reckon-system}]
