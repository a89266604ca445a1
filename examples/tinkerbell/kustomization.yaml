# kubectl apply -k examples/tinkerbell
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [namespace.yaml, install.yaml, enrol.yaml]
