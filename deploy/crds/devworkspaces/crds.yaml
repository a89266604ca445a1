# These take the same objects as the DevWorkspace Operator v0.42.0, in the versions that it stores.
# They are one List because three of them hold a devfile, and an anchor does not reach into another document.
apiVersion: v1
kind: List
items:
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: devworkspacetemplates.workspace.devfile.io}
    spec:
      group: workspace.devfile.io
      scope: Namespaced
      names: {kind: DevWorkspaceTemplate, plural: devworkspacetemplates, shortNames: [dwt]}
      versions:
        - name: v1alpha2
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              description: A devfile that workspaces can import.
              type: object
              properties:
                apiVersion: &string {type: string}
                kind: *string
                metadata: {type: object}
                spec: &devfile
                  type: object
                  properties:
                    attributes: &open {type: object, x-kubernetes-preserve-unknown-fields: true}
                    variables: &map {type: object, additionalProperties: *string}
                    parent: &import
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      oneOf: &locations [{required: [uri]}, {required: [id]}, {required: [kubernetes]}]
                      properties:
                        uri: *string
                        id: *string
                        kubernetes: &reference
                          {type: object, required: [name], properties: {name: *string, namespace: *string}}
                    components:
                      type: array
                      items:
                        type: object
                        required: [name]
                        oneOf:
                          - required: [container]
                          - required: [kubernetes]
                          - required: [openshift]
                          - required: [volume]
                          - required: [image]
                          - required: [plugin]
                          - required: [custom]
                        properties:
                          name: &name {type: string, maxLength: 63, pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?$'}
                          attributes: *open
                          componentType:
                            {type: string, enum: [Container, Kubernetes, Openshift, Volume, Image, Plugin, Custom]}
                          container:
                            type: object
                            required: [image]
                            properties:
                              image: *string
                              command: &strings {type: array, items: *string}
                              args: *strings
                              env: &variables
                                type: array
                                items:
                                  {type: object, required: [name, value], properties: {name: *string, value: *string}}
                              cpuLimit: *string
                              cpuRequest: *string
                              memoryLimit: *string
                              memoryRequest: *string
                              annotation: {type: object, properties: {deployment: *map, service: *map}}
                              dedicatedPod: &flag {type: boolean}
                              mountSources: *flag
                              sourceMapping: {type: string, default: /projects}
                              volumeMounts:
                                type: array
                                items: {type: object, required: [name], properties: {name: *name, path: *string}}
                              endpoints: &endpoints
                                type: array
                                items:
                                  type: object
                                  required: [name, targetPort]
                                  properties:
                                    name: *name
                                    targetPort: {type: integer}
                                    exposure: &exposure {type: string, default: public, enum: [public, internal, none]}
                                    protocol: &protocol
                                      {type: string, default: http, enum: [http, https, ws, wss, tcp, udp]}
                                    secure: *flag
                                    path: *string
                                    annotation: *map
                                    attributes: *open
                          volume: {type: object, properties: {size: *string, ephemeral: *flag}}
                          kubernetes: &manifest
                            type: object
                            oneOf: [{required: [uri]}, {required: [inlined]}]
                            properties:
                              uri: *string
                              inlined: *string
                              locationType: {type: string, enum: [Uri, Inlined]}
                              deployByDefault: *flag
                              endpoints: *endpoints
                          openshift: *manifest
                          image:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                            required: [imageName, dockerfile]
                            properties: {imageName: *string, dockerfile: *open}
                          plugin: *import
                          custom:
                            type: object
                            required: [componentClass, embeddedResource]
                            properties:
                              componentClass: *string
                              embeddedResource: &embedded
                                type: object
                                x-kubernetes-embedded-resource: true
                                x-kubernetes-preserve-unknown-fields: true
                    commands:
                      type: array
                      items:
                        type: object
                        required: [id]
                        oneOf: [{required: [exec]}, {required: [apply]}, {required: [composite]}, {required: [custom]}]
                        properties:
                          id: *name
                          attributes: *open
                          commandType: {type: string, enum: [Exec, Apply, Composite, Custom]}
                          exec:
                            type: object
                            required: [commandLine, component]
                            properties:
                              commandLine: *string
                              component: *string
                              workingDir: *string
                              env: *variables
                              hotReloadCapable: *flag
                              label: *string
                              group: &group
                                type: object
                                required: [kind]
                                properties:
                                  kind: {type: string, enum: [build, run, test, debug, deploy]}
                                  isDefault: *flag
                          apply:
                            type: object
                            required: [component]
                            properties: {component: *string, label: *string, group: *group}
                          composite:
                            type: object
                            properties: {commands: *strings, parallel: *flag, label: *string, group: *group}
                          custom:
                            type: object
                            required: [commandClass, embeddedResource]
                            properties:
                              {commandClass: *string, embeddedResource: *embedded, label: *string, group: *group}
                    events:
                      type: object
                      properties: {preStart: *strings, postStart: *strings, preStop: *strings, postStop: *strings}
                    projects: &projects
                      type: array
                      items:
                        type: object
                        required: [name]
                        oneOf: &origins [{required: [git]}, {required: [zip]}, {required: [custom]}]
                        properties:
                          name: *name
                          attributes: *open
                          clonePath: *string
                          sourceType: &sourceType {type: string, enum: [Git, Zip, Custom]}
                          git: &git
                            type: object
                            required: [remotes]
                            properties:
                              remotes: *map
                              checkoutFrom: {type: object, properties: {remote: *string, revision: *string}}
                          zip: &zip {type: object, properties: {location: *string}}
                          custom: &customProject
                            type: object
                            required: [embeddedResource, projectSourceClass]
                            properties: {projectSourceClass: *string, embeddedResource: *embedded}
                    dependentProjects: *projects
                    starterProjects:
                      type: array
                      items:
                        type: object
                        required: [name]
                        oneOf: *origins
                        properties:
                          name: *name
                          attributes: *open
                          description: *string
                          subDir: *string
                          sourceType: *sourceType
                          git: *git
                          zip: *zip
                          custom: *customProject

  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: devworkspaces.workspace.devfile.io}
    spec:
      group: workspace.devfile.io
      scope: Namespaced
      names: {kind: DevWorkspace, plural: devworkspaces, shortNames: [dw]}
      versions:
        - name: v1alpha2
          served: true
          storage: true
          subresources: {status: {}}
          additionalPrinterColumns:
            - {name: DevWorkspace ID, type: string, jsonPath: .status.devworkspaceId}
            - {name: Phase, type: string, jsonPath: .status.phase}
            - {name: Info, type: string, jsonPath: .status.message}
          schema:
            openAPIV3Schema:
              description: One person's development environment, run as a pod from a devfile.
              type: object
              properties:
                apiVersion: *string
                kind: *string
                metadata: {type: object}
                spec:
                  type: object
                  required: [started]
                  properties:
                    started: {type: boolean, description: Without it the pod goes and everything else stays.}
                    routingClass: {type: string, description: How endpoints are exposed. The config has the default.}
                    template: *devfile
                    contributions:
                      type: array
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        required: [name]
                        oneOf: *locations
                        properties: {name: *name, uri: *string, id: *string, kubernetes: *reference}
                status:
                  type: object
                  required: [devworkspaceId]
                  properties:
                    devworkspaceId: *string
                    phase: *string
                    message: *string
                    mainUrl: *string
                    conditions:
                      type: array
                      items:
                        type: object
                        required: [status, type]
                        properties:
                          type: *string
                          status: *string
                          reason: *string
                          message: *string
                          lastTransitionTime: &time {type: string, format: date-time}

  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: devworkspaceroutings.controller.devfile.io}
    spec:
      group: controller.devfile.io
      scope: Namespaced
      names: {kind: DevWorkspaceRouting, plural: devworkspaceroutings, shortNames: [dwr]}
      versions:
        - name: v1alpha1
          served: true
          storage: true
          subresources: {status: {}}
          additionalPrinterColumns:
            - {name: DevWorkspace ID, type: string, jsonPath: .spec.devworkspaceId}
            - {name: Phase, type: string, jsonPath: .status.phase}
            - {name: Info, type: string, jsonPath: .status.message}
          schema:
            openAPIV3Schema:
              description: Asks the controller of a routing class to expose a pod's endpoints.
              type: object
              properties:
                apiVersion: *string
                kind: *string
                metadata: {type: object}
                spec:
                  type: object
                  required: [devworkspaceId, endpoints, podSelector]
                  properties:
                    devworkspaceId: *string
                    routingClass: *string
                    podSelector: *map
                    endpoints:
                      description: By component.
                      type: object
                      additionalProperties:
                        type: array
                        items:
                          type: object
                          required: [name, targetPort]
                          properties:
                            name: *name
                            targetPort: {type: integer}
                            exposure: *exposure
                            protocol: *protocol
                            secure: *flag
                            path: *string
                            annotations: *map
                            attributes: *open
                status:
                  type: object
                  properties:
                    phase: *string
                    message: *string
                    exposedEndpoints:
                      type: object
                      additionalProperties:
                        type: array
                        items:
                          type: object
                          required: [name, url]
                          properties: {name: *string, url: *string, attributes: *open}
                    podAdditions:
                      description: What the pod needs in order to be reached.
                      type: object
                      properties:
                        labels: *map
                        annotations: *map
                        serviceAccountAnnotations: *map
                        pullSecrets:
                          {type: array, items: {type: object, properties: {name: {type: string, default: ""}}}}
                        containers: &containers
                          type: array
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                            required: [name]
                            properties:
                              name: *string
                              ports:
                                type: array
                                items:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                  required: [containerPort]
                                  properties: {containerPort: {type: integer}, protocol: {type: string, default: TCP}}
                        initContainers: *containers
                        volumes: &named
                          type: array
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                            required: [name]
                            properties: {name: *string}
                        volumeMounts:
                          type: array
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                            required: [mountPath, name]
                            properties: {name: *string, mountPath: *string}

  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: devworkspaceoperatorconfigs.controller.devfile.io}
    spec:
      group: controller.devfile.io
      scope: Namespaced
      names: {kind: DevWorkspaceOperatorConfig, plural: devworkspaceoperatorconfigs, shortNames: [dwoc]}
      versions:
        - name: v1alpha1
          served: true
          storage: true
          subresources: {status: {}}
          schema:
            openAPIV3Schema:
              description: Settings for all DevWorkspaces, or for those that name this object.
              type: object
              properties:
                apiVersion: *string
                kind: *string
                metadata: {type: object}
                status: *open
                config:
                  type: object
                  properties:
                    enableExperimentalFeatures: *flag
                    routing:
                      type: object
                      properties:
                        clusterHostSuffix: *string
                        defaultRoutingClass: *string
                        proxyConfig:
                          {type: object, properties: {httpProxy: *string, httpsProxy: *string, noProxy: *string}}
                        tlsCertificateConfigmapRef:
                          {type: object, required: [name, namespace], properties: {name: *string, namespace: *string}}
                    webhook:
                      type: object
                      properties:
                        replicas: {type: integer, format: int32, default: 2, minimum: 1}
                        nodeSelector: *map
                        tolerations: {type: array, items: *open}
                    workspace:
                      type: object
                      properties:
                        pvcName: *name
                        storageClassName: *string
                        storageAccessMode: *strings
                        defaultStorageSize:
                          type: object
                          properties:
                            common: &quantity
                              x-kubernetes-int-or-string: true
                              anyOf: [{type: integer}, {type: string}]
                              pattern: '^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?$'
                            perWorkspace: *quantity
                        persistUserHome: {type: object, properties: {enabled: *flag, disableInitContainer: *flag}}
                        deploymentStrategy: {type: string, enum: [Recreate, RollingUpdate]}
                        imagePullPolicy: {type: string, enum: [IfNotPresent, Always, Never]}
                        defaultContainerResources: *open
                        containerResourceCaps: *open
                        containerSecurityContext: *open
                        podSecurityContext: *open
                        podAnnotations: *map
                        hostUsers: *flag
                        runtimeClassName: *string
                        schedulerName: *string
                        initContainers: *containers
                        defaultTemplate: *devfile
                        idleTimeout: *string
                        progressTimeout: *string
                        postStartTimeout: *string
                        ignoredUnrecoverableEvents: *strings
                        cleanupOnStop: *flag
                        overrides:
                          type: object
                          properties:
                            {restrictedContainerOverrideFields: *strings, restrictedPodOverrideFields: *strings}
                        projectClone:
                          type: object
                          properties: {image: *string, imagePullPolicy: *string, env: *named, resources: *open}
                        restore: {type: object, properties: {imagePullPolicy: *string, env: *named, resources: *open}}
                        serviceAccount:
                          type: object
                          properties:
                            serviceAccountName: *name
                            disableCreation: *flag
                            serviceAccountTokens:
                              type: array
                              items:
                                type: object
                                required: [mountPath, name, path]
                                properties:
                                  name: *string
                                  mountPath: *string
                                  path: *string
                                  audience: *string
                                  expirationSeconds: {type: integer, format: int64, default: 3600, minimum: 600}
                        cleanupCronJob:
                          type: object
                          properties:
                            enable: *flag
                            dryRun: *flag
                            retainTime: {type: integer, format: int32, default: 2592000, minimum: 0}
                            schedule: &monthly {type: string, default: 0 0 1 * *}
                        backupCronJob:
                          type: object
                          required: [registry]
                          properties:
                            enable: *flag
                            schedule: *monthly
                            backoffLimit: {type: integer, format: int32, default: 1, minimum: 0}
                            oras: {type: object, properties: {extraArgs: *string}}
                            registry: {type: object, required: [path], properties: {path: *string, authSecret: *string}}
