apiVersion: apps/v1
kind: Deployment
metadata: {name: reckon, namespace: reckon-system}
spec:
  template:
    metadata:
      # The API server, which calls the webhooks, is not in the mesh.
      labels: {sidecar.istio.io/inject: "false"}
    spec:
      containers:
        - name: reckon
          env:
            - {name: USE_ISTIO, value: "true"}
            - {name: ISTIO_GATEWAY, value: kubeflow/kubeflow-gateway}
