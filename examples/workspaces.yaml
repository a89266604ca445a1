apiVersion: kubeflow.org/v1beta1
kind: Workspace
metadata: {name: ada, namespace: notebooks}
spec:
  kind: jupyterlab
  podTemplate:
    options: {imageConfig: scipy-1.10, podConfig: large}
    volumes:
      home: ada-home
      data: [{pvcName: datasets, mountPath: /data}]
---
apiVersion: kubeflow.org/v1beta1
kind: Workspace
metadata: {name: emmy, namespace: notebooks}
spec:
  kind: jupyterlab
  podTemplate:
    options: {imageConfig: scipy-1.10, podConfig: small}
    volumes:
      home: emmy-home
      data: [{pvcName: datasets, mountPath: /data, readOnly: true}]
---
apiVersion: kubeflow.org/v1beta1
kind: Workspace
metadata: {name: grace, namespace: notebooks}
spec:
  kind: jupyterlab
  podTemplate:
    options: {imageConfig: scipy-1.10, podConfig: small}
    volumes: {home: grace-home}
---
# On an image that redirects. With deferUpdates false, it moves to the successor when it is next paused.
apiVersion: kubeflow.org/v1beta1
kind: Workspace
metadata: {name: mary, namespace: notebooks}
spec:
  kind: jupyterlab
  deferUpdates: false
  podTemplate:
    options: {imageConfig: scipy-1.9, podConfig: small}
    volumes: {home: mary-home}
