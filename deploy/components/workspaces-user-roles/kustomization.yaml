# Lets the holders of Kubeflow's view, edit and admin roles use Workspaces. It gives reckon itself nothing.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [roles.yaml]
