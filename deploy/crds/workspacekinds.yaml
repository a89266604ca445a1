# Takes the same objects as Kubeflow Workspaces v2.0.0-beta.0. Parts of a core Pod (probes, volumes, affinity, security
# contexts) are kept as written: the API server checks them when they reach a StatefulSet.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: workspacekinds.kubeflow.org
spec:
  group: kubeflow.org
  scope: Cluster
  names:
    {kind: WorkspaceKind, listKind: WorkspaceKindList, plural: workspacekinds, singular: workspacekind,
     shortNames: [wsk]}
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Workspaces, type: integer, jsonPath: .status.workspaces}
        - {name: Deprecated, type: boolean, jsonPath: .spec.spawner.deprecated}
        - {name: Hidden, type: boolean, jsonPath: .spec.spawner.hidden}
      schema:
        openAPIV3Schema:
          description: A template for Workspaces, with the images and pod sizes that their owners may choose from.
          type: object
          properties:
            apiVersion: &text {type: string}
            kind: *text
            metadata: {type: object}
            spec:
              type: object
              required: [podTemplate, spawner]
              properties:
                spawner:
                  description: How a user interface presents this kind.
                  type: object
                  required: [description, displayName, icon, logo]
                  properties:
                    displayName: &title {type: string, minLength: 2, maxLength: 128}
                    description: {type: string, minLength: 2, maxLength: 4096}
                    hidden: &switch {type: boolean, default: false}
                    deprecated: *switch
                    deprecationMessage: {type: string, minLength: 2, maxLength: 256}
                    icon: &picture
                      type: object
                      x-kubernetes-validations:
                        - {rule: has(self.url) != has(self.configMap), message: "give url or configMap, not both"}
                      properties:
                        url: *text
                        configMap:
                          type: object
                          required: [key, mediaType, name, namespace]
                          properties:
                            name:
                              type: string
                              minLength: 1
                              maxLength: 253
                              pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$'
                            namespace:
                              {type: string, minLength: 1, maxLength: 63, pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?$'}
                            key: {type: string, minLength: 1, maxLength: 253, pattern: '^[-._a-zA-Z0-9]+$'}
                            mediaType: {type: string, enum: [image/svg+xml]}
                    logo: *picture
                podTemplate:
                  type: object
                  required: [options, ports, volumeMounts]
                  properties:
                    podMetadata:
                      type: object
                      properties:
                        labels: &strings {type: object, additionalProperties: *text}
                        annotations: *strings
                    serviceAccount:
                      description: ClusterRoles that each Workspace's ServiceAccount holds in its own namespace.
                      type: object
                      properties:
                        clusterRoles:
                          type: array
                          x-kubernetes-list-type: map
                          x-kubernetes-list-map-keys: [name]
                          items:
                            type: object
                            required: [name]
                            properties:
                              name:
                                type: string
                                minLength: 1
                                maxLength: 253
                                pattern: '^([^./%][^/%]*|\.[^./%][^/%]*|\.[^/%][^/%]+)$'
                    volumeMounts:
                      type: object
                      required: [home]
                      properties:
                        home:
                          description: Where a Workspace's home claim is mounted.
                          type: string
                          minLength: 2
                          maxLength: 4096
                          pattern: '^/[^/].*$'
                          x-kubernetes-validations: [{rule: self == oldSelf, message: the home path cannot change}]
                    ports:
                      description: What is served. Each image gives these ids their numbers.
                      type: array
                      minItems: 1
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys: [id]
                      items:
                        type: object
                        required: [defaultDisplayName, id, protocol]
                        properties:
                          id: &port
                            {type: string, minLength: 1, maxLength: 32, pattern: '^[a-z0-9]([a-z0-9_-]*[a-z0-9])?$'}
                          protocol: {type: string, enum: [HTTP]}
                          defaultDisplayName: &word {type: string, minLength: 2, maxLength: 64}
                          httpProxy:
                            description: What the route does to a request. Header values are Go templates.
                            type: object
                            properties:
                              removePathPrefix: *switch
                              requestHeaders:
                                type: object
                                properties: {set: *strings, add: *strings, remove: &texts {type: array, items: *text}}
                    activityProbe:
                      description: How, and how often, to ask a running Workspace when it was last used.
                      type: object
                      x-kubernetes-validations:
                        - {rule: has(self.podExec) != has(self.jupyter), message: "give podExec or jupyter, not both"}
                        - rule: self.minProbeIntervalSeconds <= self.probeIntervalSeconds
                          message: minProbeIntervalSeconds exceeds probeIntervalSeconds
                      properties:
                        minProbeIntervalSeconds:
                          {type: integer, format: int32, minimum: 1, maximum: 31536000, default: 300}
                        probeIntervalSeconds:
                          {type: integer, format: int32, minimum: 1, maximum: 31536000, default: 3600}
                        podExec:
                          type: object
                          required: [script]
                          properties:
                            script: {type: string, minLength: 1, maxLength: 2048}
                            timeoutSeconds: {type: integer, format: int32, minimum: 1, default: 60}
                        jupyter:
                          type: object
                          required: [lastActivity, portId]
                          x-kubernetes-validations:
                            - rule: has(self.lastActivity) && self.lastActivity
                              message: a jupyter probe needs lastActivity switched on
                          properties: {lastActivity: &flag {type: boolean}, portId: *port}
                    probes:
                      description: The main container's probes, as in a Pod.
                      type: object
                      properties:
                        startupProbe: &core {type: object, x-kubernetes-preserve-unknown-fields: true}
                        livenessProbe: *core
                        readinessProbe: *core
                    extraEnv:
                      description: Variables as in a Pod. A value is a Go template that may call httpPathPrefix.
                      type: array
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys: [name]
                      items: {type: object, required: [name], properties: {name: *text, value: *text, valueFrom: *core}}
                    extraVolumeMounts:
                      type: array
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys: [mountPath]
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        required: [mountPath, name]
                        properties: {name: *text, mountPath: *text}
                    extraVolumes:
                      type: array
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys: [name]
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        required: [name]
                        properties: {name: *text}
                    securityContext: *core
                    containerSecurityContext: *core
                    options:
                      type: object
                      required: [imageConfig, podConfig]
                      properties:
                        imageConfig:
                          description: The images on offer.
                          type: object
                          required: [spawner, values]
                          properties:
                            spawner: &preselection
                              type: object
                              required: [default]
                              properties: {default: &id {type: string, minLength: 1, maxLength: 256}}
                            values:
                              type: array
                              minItems: 1
                              x-kubernetes-list-type: map
                              x-kubernetes-list-map-keys: [id]
                              items:
                                type: object
                                required: [id, spawner, spec]
                                properties:
                                  id: *id
                                  spawner: &presentation
                                    type: object
                                    required: [displayName]
                                    properties:
                                      displayName: *title
                                      description: &sentence {type: string, minLength: 2, maxLength: 1024}
                                      hidden: *switch
                                      labels:
                                        description: What the selectors of rules are matched against.
                                        type: array
                                        maxItems: 32
                                        x-kubernetes-list-type: map
                                        x-kubernetes-list-map-keys: [key]
                                        items:
                                          type: object
                                          required: [key, value]
                                          properties: {key: *word, value: {type: string, minLength: 1, maxLength: 64}}
                                  redirect: &redirect
                                    description: The option that succeeds this one.
                                    type: object
                                    required: [to]
                                    properties:
                                      to: *id
                                      message:
                                        type: object
                                        required: [level, text]
                                        properties:
                                          level: {type: string, enum: [Info, Warning, Danger]}
                                          text: *sentence
                                  spec:
                                    type: object
                                    required: [image, ports]
                                    properties:
                                      image: {type: string, minLength: 2}
                                      imagePullPolicy:
                                        {type: string, default: IfNotPresent, enum: [Always, IfNotPresent, Never]}
                                      ports:
                                        type: array
                                        minItems: 1
                                        x-kubernetes-list-type: map
                                        x-kubernetes-list-map-keys: [id]
                                        items:
                                          type: object
                                          required: [id, port]
                                          properties:
                                            id: *port
                                            port: {type: integer, format: int32, minimum: 1, maximum: 65535}
                                            displayName: *word
                        podConfig:
                          description: The sizes and placements on offer.
                          type: object
                          required: [spawner, values]
                          properties:
                            spawner: *preselection
                            values:
                              type: array
                              minItems: 1
                              x-kubernetes-list-type: map
                              x-kubernetes-list-map-keys: [id]
                              items:
                                type: object
                                required: [id, spawner, spec]
                                properties:
                                  id: *id
                                  spawner: *presentation
                                  redirect: *redirect
                                  spec:
                                    type: object
                                    properties:
                                      affinity: *core
                                      nodeSelector: *strings
                                      tolerations: {type: array, items: *core}
                                      resources: *core
                activityRules:
                  description: When to pause a Workspace that nobody is using.
                  type: array
                  x-kubernetes-list-type: atomic
                  items:
                    type: object
                    required: [config, effect]
                    properties:
                      config:
                        type: object
                        required: [secondsSinceActive]
                        properties:
                          secondsSinceActive: {type: integer, format: int32, minimum: 16}
                          minRunningSeconds: {type: integer, format: int32, minimum: 0, default: 0}
                      match:
                        type: object
                        properties:
                          matchNamespace: &match
                            type: object
                            required: [selector]
                            properties:
                              selector:
                                type: object
                                x-kubernetes-map-type: atomic
                                properties:
                                  matchLabels: *strings
                                  matchExpressions:
                                    type: array
                                    x-kubernetes-list-type: atomic
                                    items:
                                      type: object
                                      required: [key, operator]
                                      properties:
                                        key: *text
                                        operator: *text
                                        values: {type: array, items: *text, x-kubernetes-list-type: atomic}
                          matchPodConfig: *match
                      effect:
                        type: object
                        x-kubernetes-validations: [{rule: has(self.pauseWorkspace), message: give pauseWorkspace}]
                        properties: {pauseWorkspace: *flag}
                filterRules:
                  description: What Kubeflow's backend and user interface hide or deny. The operator only validates them.
                  type: array
                  x-kubernetes-list-type: atomic
                  items:
                    type: object
                    required: [effect, match, scope]
                    properties:
                      scope: {type: string, enum: [WORKSPACE_KIND, POD_CONFIG, IMAGE_CONFIG]}
                      match:
                        type: array
                        minItems: 1
                        x-kubernetes-list-type: atomic
                        items:
                          type: object
                          x-kubernetes-validations:
                            - rule: >-
                                has(self.matchNamespace) ? !has(self.matchImageConfig) && !has(self.matchPodConfig)
                                : has(self.matchImageConfig) != has(self.matchPodConfig)
                              message: give just one of matchNamespace, matchImageConfig and matchPodConfig
                          properties: {matchNamespace: *match, matchImageConfig: *match, matchPodConfig: *match}
                      effect:
                        type: object
                        x-kubernetes-validations: [{rule: has(self.ui) || has(self.api), message: give ui or api}]
                        properties:
                          ui: {type: object, required: [hide], properties: {hide: *flag}}
                          api:
                            type: object
                            x-kubernetes-validations:
                              - rule: "has(self.denyMessage) ? has(self.deny) && self.deny : true"
                                message: a denyMessage needs deny switched on
                            properties:
                              hide: *flag
                              deny: *flag
                              denyMessage: {type: object, required: [text], properties: {text: *sentence}}
            status:
              description: Written by the operator.
              type: object
              required: [podTemplateOptions, spawnerIcon, spawnerLogo, workspaces]
              properties:
                workspaces: {type: integer, format: int32, default: 0, description: How many are of this kind.}
                podTemplateOptions:
                  description: How many have chosen each option.
                  type: object
                  required: [imageConfig, podConfig]
                  properties:
                    imageConfig: &counts
                      type: array
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys: [id]
                      items:
                        type: object
                        required: [id, workspaces]
                        properties: {id: *id, workspaces: {type: integer, format: int32}}
                    podConfig: *counts
                spawnerIcon: &picture_status
                  description: The picture's digest, or why its ConfigMap did not yield it.
                  type: object
                  properties:
                    sha256: *text
                    configMap:
                      type: object
                      properties:
                        errorType: {type: string, enum: [NotFound, KeyNotFound, Other]}
                        errorMessage: *text
                spawnerLogo: *picture_status
