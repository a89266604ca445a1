# Has the API server ask reckon before it stores a Workspace or a WorkspaceKind. Needs components/webhooks.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [configuration.yaml]
