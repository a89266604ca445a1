# These use the routing class cluster, which needs neither an ingress controller nor a global config.
# Its files are in a folder of the claim that the namespace shares.
apiVersion: workspace.devfile.io/v1alpha2
kind: DevWorkspace
metadata: {name: alan, namespace: studio}
spec:
  started: true
  routingClass: cluster
  template:
    projects:
      - name: hello
        git: {remotes: {origin: "https://github.com/octocat/Hello-World.git"}}
    components:
      - name: python
        container:
          image: python:3.13-slim
          command: [python, -m, http.server, "8000", --directory, /projects]
          endpoints: [{name: files, targetPort: 8000}]
---
# Shares that claim, and runs a command at each start.
apiVersion: workspace.devfile.io/v1alpha2
kind: DevWorkspace
metadata: {name: barbara, namespace: studio}
spec:
  started: true
  routingClass: cluster
  template:
    components:
      - name: shell
        container: {image: "debian:12-slim", command: [sleep, infinity]}
    commands:
      - id: note-start
        exec: {component: shell, commandLine: date >> /projects/starts.txt}
    events: {postStart: [note-start]}
---
# Has a claim of its own, sized by the config that it names.
apiVersion: workspace.devfile.io/v1alpha2
kind: DevWorkspace
metadata: {name: edsger, namespace: studio}
spec:
  started: true
  routingClass: cluster
  template:
    attributes:
      controller.devfile.io/storage-type: per-workspace
      controller.devfile.io/devworkspace-config: {name: small, namespace: studio}
    components:
      - name: shell
        container: {image: "debian:12-slim", command: [sleep, infinity], memoryLimit: 512Mi}
