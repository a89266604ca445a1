# Workspaces in a Kubeflow installation. Needs cert-manager, Istio and the Prometheus operator.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../default]
components:
  - ../../components/istio
  - ../../components/monitoring
  - ../../components/workspaces-user-roles
