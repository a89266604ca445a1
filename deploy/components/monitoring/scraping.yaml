# Its name becomes the job label, which the alerts and the dashboard select.
apiVersion: v1
kind: Service
metadata:
  name: reckon
  namespace: reckon-system
  labels: {app.kubernetes.io/name: reckon}
spec:
  clusterIP: None
  # A replica that is not ready is the one worth looking at.
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: reckon}
  ports: [{name: metrics, port: 8080, targetPort: metrics}]
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: reckon, namespace: reckon-system}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: reckon}
  endpoints: [{port: metrics, interval: 30s}]
