apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {name: reckon, namespace: reckon-system}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: reckon-webhooks, namespace: reckon-system}
spec:
  issuerRef: {kind: Issuer, name: reckon}
  secretName: reckon-webhooks
  dnsNames: [reckon-webhooks.reckon-system.svc]
