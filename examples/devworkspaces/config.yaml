# Lies over the global config, for the workspaces that name it.
apiVersion: controller.devfile.io/v1alpha1
kind: DevWorkspaceOperatorConfig
metadata: {name: small, namespace: studio}
config:
  workspace:
    imagePullPolicy: IfNotPresent
    defaultStorageSize: {perWorkspace: 1Gi}
