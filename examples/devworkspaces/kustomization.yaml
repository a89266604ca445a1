# kubectl apply -k examples/devworkspaces
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [namespace.yaml, config.yaml, workspaces.yaml]
# As written, not by name: a workspace that arrived before its config would start without it.
sortOptions: {order: fifo}
