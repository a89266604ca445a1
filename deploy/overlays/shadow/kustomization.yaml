# A dry run beside a running Kubeflow Workspaces controller: one replica that may only read, with no CRD, Lease or
# webhook. Its names are its own, so it can also stand beside a reckon that writes.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: reckon-shadow
resources: [../../base, rbac.yaml]
patches:
  - path: deployment.yaml
  - target: {kind: Deployment, name: reckon}
    patch: |
      - {op: test, path: /spec/template/spec/containers/0/args/3, value: --leader-elect}
      - {op: replace, path: /spec/template/spec/containers/0/args/3, value: --dry-run}
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --controllers=workspaces}
  - target: {name: reckon-core|reckon-lease}
    patch: &delete |
      {$patch: delete, apiVersion: v1, kind: Any, metadata: {name: any}}
  - target: {kind: PodDisruptionBudget}
    patch: *delete
