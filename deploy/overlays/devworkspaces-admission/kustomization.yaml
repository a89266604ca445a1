# DevWorkspaces with admission, and so with restricted access, SCCs and kubernetes components. Needs cert-manager.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../devworkspaces]
components: [../../components/webhooks, ../../components/devworkspaces-webhooks]
