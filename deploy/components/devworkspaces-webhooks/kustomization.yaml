# Has the API server ask reckon about DevWorkspaces, their templates and children, and every exec into a pod.
# Needs components/webhooks.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [configuration.yaml, rbac.yaml]
