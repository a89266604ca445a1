# The operator with no system switched on. Each system's component adds its own permissions.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [namespace.yaml, rbac.yaml, deployment.yaml]
