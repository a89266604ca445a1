# Has each Tensorboard prefer the node on which its ReadWriteOnce claim is already mounted.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [rbac.yaml]
patches:
  - target: {kind: Deployment, name: reckon}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/env/-, value: {name: RWO_PVC_SCHEDULING, value: "true"}}
