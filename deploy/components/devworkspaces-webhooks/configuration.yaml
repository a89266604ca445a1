# The names are the DevWorkspace Operator's, so that applying these over its own replaces its hooks and keeps the
# configurations' age, by which reckon tells the workspaces that have passed admission.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: controller.devfile.io
  annotations: {cert-manager.io/inject-ca-from: reckon-system/reckon-webhooks}
webhooks:
  - name: mutate.devworkspace-controller.svc
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    clientConfig:
      service: {name: reckon-webhooks, namespace: reckon-system, path: /mutate}
    rules:
      - apiGroups: [workspace.devfile.io]
        apiVersions: [v1alpha1, v1alpha2]
        resources: [devworkspaces, devworkspacetemplates]
        operations: [CREATE, UPDATE]
      - apiGroups: [controller.devfile.io]
        apiVersions: [v1alpha1]
        resources: [devworkspaceroutings]
        operations: [CREATE, UPDATE]
  - name: mutate-ws-resources.devworkspace-controller.svc
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    clientConfig:
      service: {name: reckon-webhooks, namespace: reckon-system, path: /mutate}
    objectSelector:
      matchExpressions: [{key: controller.devfile.io/devworkspace_id, operator: Exists}]
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods, services], operations: [CREATE, UPDATE]}
      - {apiGroups: [""], apiVersions: [v1], resources: [pods/ephemeralcontainers], operations: [UPDATE]}
      - {apiGroups: [apps], apiVersions: [v1], resources: [deployments], operations: [CREATE, UPDATE]}
      - {apiGroups: [batch], apiVersions: [v1], resources: [jobs], operations: [CREATE, UPDATE]}
      - {apiGroups: [networking.k8s.io], apiVersions: [v1], resources: [ingresses], operations: [CREATE, UPDATE]}
      - {apiGroups: [route.openshift.io], apiVersions: [v1], resources: [routes], operations: [CREATE, UPDATE]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: controller.devfile.io
  annotations: {cert-manager.io/inject-ca-from: reckon-system/reckon-webhooks}
webhooks:
  - name: validate-exec.devworkspace-controller.svc
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    clientConfig:
      service: {name: reckon-webhooks, namespace: reckon-system, path: /validate}
    # An exec has no labels to select by. These two stay open, for repairs while no replica is ready.
    namespaceSelector:
      matchExpressions: [{key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, reckon-system]}]
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods/exec, pods/attach], operations: [CONNECT]}
  - name: validate-devfile.devworkspace-controller.svc
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    clientConfig:
      service: {name: reckon-webhooks, namespace: reckon-system, path: /validate}
    rules:
      - apiGroups: [workspace.devfile.io]
        apiVersions: [v1alpha2]
        resources: [devworkspaces]
        operations: [CREATE, UPDATE]
