# kubectl apply -k examples
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [namespace.yaml, kind.yaml, claims.yaml, workspaces.yaml]
