# reckon beside a running Kubeflow Workspaces controller, whose CRDs and webhooks stay. It stands by until it gets
# that controller's Lease, and keeps its journals on claims.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base]
components:
  - ../../components/workspaces
  - ../../components/istio
  - ../../components/kubeflow-lease
  - ../../components/persistent-journal
