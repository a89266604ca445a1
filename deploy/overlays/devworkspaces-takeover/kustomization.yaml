# reckon in the place of the DevWorkspace Operator, whose CRDs stay. It replaces that operator's webhooks, so apply it
# with --force-conflicts. Needs cert-manager.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base]
components: [../../components/devworkspaces, ../../components/webhooks, ../../components/devworkspaces-webhooks]
