# Takes the same objects as Kubeflow Workspaces v2.0.0-beta.0, and spec.deferUpdates besides.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: workspaces.kubeflow.org
spec:
  group: kubeflow.org
  scope: Namespaced
  names: {kind: Workspace, listKind: WorkspaceList, plural: workspaces, singular: workspace, shortNames: [ws]}
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: State, type: string, jsonPath: .status.state}
      schema:
        openAPIV3Schema:
          description: One person's notebook or IDE, run as a pod.
          type: object
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              required: [kind, podTemplate]
              properties:
                paused: {type: boolean, default: false, description: Stops the pod and keeps everything else.}
                deferUpdates:
                  type: boolean
                  description: If false, the options follow their redirects while paused. Otherwise they stay.
                displayName: {type: string, minLength: 1, maxLength: 128}
                kind:
                  description: Names the WorkspaceKind that the pod is made from.
                  type: string
                  minLength: 1
                  maxLength: 253
                  pattern: &subdomain '^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$'
                  x-kubernetes-validations: [{rule: self == oldSelf, message: a Workspace cannot change its kind}]
                podTemplate:
                  type: object
                  required: [options, volumes]
                  properties:
                    podMetadata:
                      description: Added to the pod, over what the kind adds.
                      type: object
                      properties:
                        labels: &strings {type: object, additionalProperties: {type: string}}
                        annotations: *strings
                    options:
                      description: The ids of one image and one pod configuration that the kind offers.
                      type: object
                      required: [imageConfig, podConfig]
                      properties:
                        imageConfig: &id {type: string, minLength: 1, maxLength: 256}
                        podConfig: *id
                    volumes:
                      description: Claims and Secrets of this namespace. The kind says where the home claim goes.
                      type: object
                      properties:
                        home: &name {type: string, minLength: 1, maxLength: 253, pattern: *subdomain}
                        data:
                          type: array
                          x-kubernetes-list-type: map
                          x-kubernetes-list-map-keys: [mountPath]
                          items:
                            type: object
                            required: [mountPath, pvcName]
                            properties:
                              pvcName: *name
                              mountPath: &path {type: string, minLength: 2, maxLength: 4096, pattern: '^/[^/].*$'}
                              readOnly: {type: boolean, default: false}
                        secrets:
                          type: array
                          x-kubernetes-list-type: map
                          x-kubernetes-list-map-keys: [mountPath]
                          items:
                            type: object
                            required: [mountPath, secretName]
                            properties:
                              secretName: *name
                              mountPath: *path
                              defaultMode: {type: integer, format: int32, minimum: 0, maximum: 511, default: 420}
            status:
              description: Written by the operator. Times are milliseconds since 1970, and 0 stands for never.
              type: object
              required:
                [activity, lastRunningTime, pauseTime, pendingRestart, podTemplateOptions, podTemplatePod, state,
                 stateMessage]
              properties:
                state: {type: string, default: Unknown, enum: [Running, Terminating, Paused, Pending, Error, Unknown]}
                stateMessage: {type: string, default: "", description: The cause of that state.}
                lastRunningTime: &time {type: integer, format: int64, default: 0}
                pauseTime: *time
                pendingRestart: {type: boolean, default: false, description: Whether a change awaits the next start.}
                activity:
                  description: What the activity probe last found, and when a rule may pause the Workspace.
                  type: object
                  required: [lastActivity, lastUpdate]
                  properties:
                    lastActivity: *time
                    lastUpdate: *time
                    lastProbe:
                      type: object
                      required: [endTime, message, result, startTime]
                      properties:
                        startTime: {type: integer, format: int64}
                        endTime: {type: integer, format: int64}
                        result: {type: string, enum: [Success, Failure, Timeout]}
                        message: {type: string, default: ""}
                    rules:
                      type: object
                      properties:
                        pauseWorkspace: {type: object, required: [eligibleAfter], properties: {eligibleAfter: *time}}
                podTemplateOptions:
                  description: Where the kind's redirects lead from each chosen option.
                  type: object
                  required: [imageConfig, podConfig]
                  properties:
                    imageConfig: &redirected
                      type: object
                      properties:
                        desired: *id
                        redirectChain:
                          type: array
                          items: {type: object, required: [source, target], properties: {source: *id, target: *id}}
                    podConfig: *redirected
                podTemplatePod:
                  description: The current pod. Its names are empty while there is none.
                  type: object
                  required: [name, nodeName]
                  properties:
                    name: {type: string}
                    nodeName: {type: string}
                    serviceAccountName: {type: string}
                    containers: &containers
                      type: array
                      items: {type: object, required: [name], properties: {name: {type: string}}}
                    initContainers: *containers
