# Keeps each replica's journal on a claim of its own, so that it outlives upgrades and evictions.
# List it last: it turns the Deployment, which other components patch, into a StatefulSet.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: reckon, namespace: reckon-system}
      spec:
        template:
          spec:
            volumes: [{name: journal, $patch: delete}]
  - target: {kind: Deployment, name: reckon}
    options: {allowKindChange: true}
    patch: |
      - {op: replace, path: /kind, value: StatefulSet}
      - {op: add, path: /spec/serviceName, value: reckon}
      - {op: add, path: /spec/podManagementPolicy, value: Parallel}
      - op: add
        path: /spec/volumeClaimTemplates
        value:
          - metadata: {name: journal}
            spec:
              accessModes: [ReadWriteOnce]
              resources: {requests: {storage: 4Gi}}
