apiVersion: apps/v1
kind: Deployment
metadata: {name: reckon, namespace: reckon-system}
spec:
  replicas: 1
  template:
    spec:
      containers:
        - name: reckon
          # As Kubeflow's manifests set them. Copy yours, or the plan rewrites every VirtualService.
          env:
            - {name: USE_ISTIO, value: "true"}
            - {name: ISTIO_GATEWAY, value: kubeflow/kubeflow-gateway}
