apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: reckon-workspaces
  annotations: {cert-manager.io/inject-ca-from: reckon-system/reckon-webhooks}
webhooks:
  - name: workspaces.reckon.kubeflow.org
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    clientConfig:
      service: {name: reckon-webhooks, namespace: reckon-system, path: /validate-kubeflow-org-v1beta1-workspace}
    rules:
      - {apiGroups: [kubeflow.org], apiVersions: [v1beta1], resources: [workspaces], operations: [CREATE, UPDATE]}
  - name: workspacekinds.reckon.kubeflow.org
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    clientConfig:
      service: {name: reckon-webhooks, namespace: reckon-system, path: /validate-kubeflow-org-v1beta1-workspacekind}
    rules:
      - apiGroups: [kubeflow.org]
        apiVersions: [v1beta1]
        resources: [workspacekinds]
        operations: [CREATE, UPDATE, DELETE]
