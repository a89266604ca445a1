# Leave this out where Kubeflow's own CRD is installed: reckon runs on either.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [crd.yaml]
