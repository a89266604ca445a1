# Scraping and alerts for the Prometheus operator, and a dashboard for Grafana's sidecar to pick up.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [scraping.yaml, alerts.yaml]
configMapGenerator:
  - name: reckon-dashboard
    namespace: reckon-system
    files: [reckon.json=dashboard.json]
    options:
      disableNameSuffixHash: true
      labels: {grafana_dashboard: "1"}
