# Routes to each Workspace and Tensorboard through an Istio gateway.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [rbac.yaml]
patches: [{path: deployment.yaml}]
