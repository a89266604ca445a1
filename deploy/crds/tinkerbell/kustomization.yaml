# Leave these out where Tinkerbell's own CRDs are installed: reckon runs on either.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [hardware.yaml, workflows.yaml]
