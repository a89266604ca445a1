# Competes for the Lease of Kubeflow's own controller, so that only one of the two writes during a migration.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [rbac.yaml]
patches:
  - target: {kind: Deployment, name: reckon}
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/args/-
        value: --leader-election-id=kubeflow-workspace-controller
      - op: add
        path: /spec/template/spec/containers/0/args/-
        value: --leader-election-namespace=kubeflow-workspaces
