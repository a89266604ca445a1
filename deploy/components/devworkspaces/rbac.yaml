apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: reckon-devworkspaces}
rules:
  - {apiGroups: [workspace.devfile.io], resources: [devworkspaces], verbs: [get, list, watch, patch, delete]}
  - {apiGroups: [workspace.devfile.io], resources: [devworkspacetemplates], verbs: [get, list, watch]}
  - {apiGroups: [workspace.devfile.io], resources: [devworkspaces/status], verbs: [patch]}
  - {apiGroups: [controller.devfile.io], resources: [devworkspaceroutings/status], verbs: [patch]}
  # Where owner references are policed, a child's blockOwnerDeletion needs these.
  - {apiGroups: [workspace.devfile.io], resources: [devworkspaces/finalizers], verbs: [update]}
  - {apiGroups: [controller.devfile.io], resources: [devworkspaceroutings/finalizers], verbs: [update]}
  - {apiGroups: [controller.devfile.io], resources: [devworkspaceoperatorconfigs], verbs: [get, list, watch, patch]}
  - {apiGroups: [controller.devfile.io], resources: [devworkspaceoperatorconfigs/status], verbs: [patch]}
  - {apiGroups: [""], resources: [events, namespaces, pods], verbs: [list, watch]}
  # To tell whether its webhooks are registered.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [controller.devfile.io]
    verbs: [get, list, watch]
  - {apiGroups: [""], resources: [namespaces], verbs: [get]}
  # Where owner references are policed, adding an owner to a shared account needs delete.
  - {apiGroups: [""], resources: [serviceaccounts], verbs: [get, list, watch, create, patch, delete]}
  # These go only with their owner, by garbage collection.
  - {apiGroups: [batch], resources: [jobs], verbs: [get, list, watch, create, patch]}
  # These also go when they are no longer wanted, or cannot be changed in place.
  - apiGroups: [""]
    resources: [configmaps, persistentvolumeclaims, secrets, services]
    verbs: &all [get, list, watch, create, patch, delete]
  - {apiGroups: [apps], resources: [deployments], verbs: *all}
  - {apiGroups: [controller.devfile.io], resources: [devworkspaceroutings], verbs: *all}
  - {apiGroups: [networking.k8s.io], resources: [ingresses], verbs: *all}
  - {apiGroups: [rbac.authorization.k8s.io], resources: [rolebindings, roles], verbs: *all}
  # Only on OpenShift.
  - {apiGroups: [config.openshift.io], resources: [ingresses, proxies], verbs: [list, watch]}
  - {apiGroups: [image.openshift.io], resources: [imagestreams], verbs: [get, list, watch, create, patch]}
  - {apiGroups: [route.openshift.io], resources: [routes], verbs: *all}
  - {apiGroups: [route.openshift.io], resources: [routes/custom-host], verbs: [create, update]}
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    resourceNames: ["system:image-builder", "system:image-puller"]
    verbs: [bind]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: reckon-devworkspaces}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reckon-devworkspaces}
subjects: [{kind: ServiceAccount, name: reckon, namespace: reckon-system}]
---
# What devworkspace-default-role gives each workspace. reckon holds it only because nobody may grant what they lack.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: reckon-devworkspaces-granted}
rules:
  - {apiGroups: [""], resources: [pods/exec], verbs: [create]}
  - {apiGroups: ["", metrics.k8s.io], resources: [pods], verbs: [get, list, watch]}
  - {apiGroups: [apps, extensions], resources: [deployments, replicasets], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [configmaps, secrets], verbs: [get, list, create, update, patch, delete]}
  - {apiGroups: [workspace.devfile.io], resources: [devworkspaces], verbs: [get, list, watch, update, patch]}
  - apiGroups: [workspace.devfile.io]
    resources: [devworkspacetemplates]
    verbs: [get, list, watch, create, update, patch, delete]
  - {apiGroups: [controller.devfile.io], resources: [devworkspaceroutings], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: reckon-devworkspaces-granted}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reckon-devworkspaces-granted}
subjects: [{kind: ServiceAccount, name: reckon, namespace: reckon-system}]
