# What a notebook may do in its own namespace. The kind below binds it to each Workspace's ServiceAccount.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: notebook-job-reader
rules:
  - {apiGroups: [batch], resources: [jobs], verbs: [get, list, watch]}
---
apiVersion: kubeflow.org/v1beta1
kind: WorkspaceKind
metadata:
  name: jupyterlab
spec:
  spawner:
    displayName: JupyterLab
    description: Notebooks with the scientific Python stack.
    icon: {url: "https://example.com/jupyterlab/icon.svg"}
    logo: {url: "https://example.com/jupyterlab/logo.svg"}
  podTemplate:
    serviceAccount:
      clusterRoles: [{name: notebook-job-reader}]
    volumeMounts: {home: /home/jovyan}
    ports:
      - {id: lab, protocol: HTTP, defaultDisplayName: JupyterLab}
    extraEnv:
      # Becomes the path under which the gateway serves this Workspace's port.
      - {name: NB_PREFIX, value: '{{ httpPathPrefix "lab" }}'}
    securityContext: {fsGroup: 100}
    containerSecurityContext:
      allowPrivilegeEscalation: false
      runAsNonRoot: true
      capabilities: {drop: [ALL]}
    options:
      imageConfig:
        spawner: {default: scipy-1.10}
        values:
          - id: scipy-1.9
            spawner: {displayName: SciPy 1.9, hidden: true}
            # Its users keep running, and their status says that a restart is pending.
            redirect:
              to: scipy-1.10
              message: {level: Info, text: A newer image is available.}
            spec:
              image: ghcr.io/kubeflow/kubeflow/notebook-servers/jupyter-scipy:v1.9.2
              ports: [{id: lab, port: 8888}]
          - id: scipy-1.10
            spawner: {displayName: SciPy 1.10}
            spec:
              image: ghcr.io/kubeflow/kubeflow/notebook-servers/jupyter-scipy:v1.10.0
              ports: [{id: lab, port: 8888}]
      podConfig:
        spawner: {default: small}
        values:
          - id: small
            spawner: {displayName: Small}
            spec:
              resources:
                requests: {cpu: 250m, memory: 512Mi}
          - id: large
            spawner: {displayName: Large}
            spec:
              resources:
                requests: {cpu: "2", memory: 8Gi}
                limits: {memory: 8Gi}
