# Tinkerbell Workflows on a cluster that has nothing else installed. Tinkerbell's server and agents run them.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../crds/tinkerbell, ../../base]
components: [../../components/tinkerbell]
