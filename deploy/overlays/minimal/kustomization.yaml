# Workspaces on a cluster that has nothing else installed. There are no webhooks and no routes.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../crds, ../../base]
components: [../../components/workspaces]
