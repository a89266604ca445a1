# Takes the same objects as Kubeflow Notebooks v1.11.0.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tensorboards.tensorboard.kubeflow.org
spec:
  group: tensorboard.kubeflow.org
  scope: Namespaced
  names: {kind: Tensorboard, listKind: TensorboardList, plural: tensorboards, singular: tensorboard}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Logs, type: string, jsonPath: .spec.logspath}
        - {name: Ready, type: integer, jsonPath: .status.readyReplicas}
        - {name: State, type: string, jsonPath: ".status.conditions[-1:].deploymentState"}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: A TensorBoard server that shows the logs in one place.
          type: object
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              required: [logspath]
              properties:
                logspath:
                  description: pvc://CLAIM/PATH, gs://BUCKET/PATH, s3://BUCKET/PATH, or where to mount the claim tb-volume.
                  type: string
            status:
              type: object
              required: [conditions, readyReplicas]
              properties:
                readyReplicas: {type: integer, format: int32, description: "1 while the server is up, otherwise 0."}
                conditions:
                  description: Its last ten states, ending with the present one.
                  type: array
                  items:
                    type: object
                    required: [deploymentState]
                    properties:
                      deploymentState: {type: string, description: "Available, Progressing, or what is wrong."}
                      lastProbeTime: {type: string, format: date-time, description: When this state was first reported.}
