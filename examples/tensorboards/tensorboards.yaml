apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: runs, namespace: training}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
---
# Shows the folder digits/ of that claim.
apiVersion: tensorboard.kubeflow.org/v1alpha1
kind: Tensorboard
metadata: {name: digits, namespace: training}
spec:
  logspath: pvc://runs/digits
---
# Shows a bucket. The label goes to the pod, where a Kubeflow PodDefault can select it and add the credentials.
apiVersion: tensorboard.kubeflow.org/v1alpha1
kind: Tensorboard
metadata:
  name: speech
  namespace: training
  labels: {s3-credentials: "true"}
spec:
  logspath: s3://example-experiments/speech
