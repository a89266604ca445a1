apiVersion: v1
kind: Service
metadata: {name: reckon-webhooks, namespace: reckon-system}
spec:
  selector: {app.kubernetes.io/name: reckon}
  ports: [{name: https, port: 443, targetPort: webhooks}]
