# kubectl apply -k examples
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [namespace.yaml, kind.yaml, claims.yaml, workspaces.yaml]
# As written, not by name: the webhook refuses a Workspace that arrives before its kind.
sortOptions: {order: fifo}
