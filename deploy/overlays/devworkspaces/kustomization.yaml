# DevWorkspaces on a cluster that has nothing else installed.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../crds/devworkspaces, ../../base]
components: [../../components/devworkspaces]
