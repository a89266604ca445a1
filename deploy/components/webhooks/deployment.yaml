apiVersion: apps/v1
kind: Deployment
metadata: {name: reckon, namespace: reckon-system}
spec:
  template:
    spec:
      containers:
        - name: reckon
          env: [{name: ENABLE_WEBHOOKS, value: "true"}]
          ports: [{name: webhooks, containerPort: 9443}]
          # The default of --webhook-cert-path.
          volumeMounts: [{name: certificate, mountPath: /tmp/k8s-webhook-server/serving-certs, readOnly: true}]
      volumes:
        - name: certificate
          secret: {secretName: reckon-webhooks}
