# Tensorboards, set up as Kubeflow sets up its own controller. Without Istio they run all the same, with no routes.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../crds/tensorboards, ../../base]
components: [../../components/tensorboards, ../../components/tensorboards-rwo, ../../components/istio]
