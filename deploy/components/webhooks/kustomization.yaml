# Serves admission webhooks, with a certificate from cert-manager. Each system registers its own in a component.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [certificate.yaml, service.yaml]
patches: [{path: deployment.yaml}]
