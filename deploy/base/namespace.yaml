apiVersion: v1
kind: Namespace
metadata:
  name: reckon-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
