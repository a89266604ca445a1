# Workspaces with validation. Needs cert-manager.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../minimal]
components: [../../components/webhooks, ../../components/workspaces-webhooks]
