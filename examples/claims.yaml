apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: ada-home, namespace: notebooks}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: emmy-home, namespace: notebooks}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: grace-home, namespace: notebooks}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: mary-home, namespace: notebooks}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
---
# Two Workspaces mount this one. On a cluster of several nodes it needs a storage class that can share.
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: datasets, namespace: notebooks}
spec:
  accessModes: [ReadWriteMany]
  resources: {requests: {storage: 5Gi}}
