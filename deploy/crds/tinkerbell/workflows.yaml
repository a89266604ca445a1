# These take the same objects as Tinkerbell v0.25.0.
# They are one List because three of them hold BMC actions, and an anchor does not reach into another document.
apiVersion: v1
kind: List
items:
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: templates.tinkerbell.org}
    spec:
      group: tinkerbell.org
      scope: Namespaced
      names: {kind: Template, plural: templates, shortNames: [tpl], categories: [tinkerbell]}
      versions:
        - name: v1alpha1
          served: true
          storage: true
          subresources: {status: {}}
          additionalPrinterColumns: [&state {name: State, type: string, jsonPath: .status.state}]
          schema:
            openAPIV3Schema:
              description: A Go template of the tasks that a Workflow runs.
              type: object
              properties:
                apiVersion: &string {type: string}
                kind: *string
                metadata: {type: object}
                spec: {type: object, properties: {data: *string}}
                status: {type: object, properties: {state: *string}}

  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: jobs.bmc.tinkerbell.org}
    spec:
      group: bmc.tinkerbell.org
      scope: Namespaced
      names: {kind: Job, plural: jobs, shortNames: [j], categories: [tinkerbell]}
      versions:
        - name: v1alpha1
          served: true
          storage: true
          subresources: {status: {}}
          schema:
            openAPIV3Schema:
              description: Actions that Rufio performs on a machine's BMC, in order.
              type: object
              properties:
                apiVersion: *string
                kind: *string
                metadata: {type: object}
                spec:
                  type: object
                  required: [machineRef, tasks]
                  properties:
                    machineRef:
                      {type: object, required: [name, namespace], properties: {name: *string, namespace: *string}}
                    tasks:
                      type: array
                      minItems: 1
                      items: &action
                        type: object
                        maxProperties: 1
                        properties:
                          powerAction: {type: string, enum: ["on", "off", soft, status, cycle, reset]}
                          bootDevice:
                            type: object
                            properties: {device: *string, efiBoot: &boolean {type: boolean}, persistent: *boolean}
                          oneTimeBootDeviceAction:
                            type: object
                            required: [device]
                            properties: {device: &strings {type: array, items: *string}, efiBoot: *boolean}
                          virtualMediaAction:
                            {type: object, required: [kind], properties: {kind: *string, mediaURL: *string}}
                status: &progress
                  type: object
                  properties:
                    startTime: &time {type: string, format: date-time}
                    completionTime: *time
                    conditions:
                      type: array
                      items:
                        type: object
                        required: [status, type]
                        properties: {type: *string, status: *string, message: *string}

  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: tasks.bmc.tinkerbell.org}
    spec:
      group: bmc.tinkerbell.org
      scope: Namespaced
      names: {kind: Task, plural: tasks, shortNames: [t], categories: [tinkerbell]}
      versions:
        - name: v1alpha1
          served: true
          storage: true
          subresources: {status: {}}
          schema:
            openAPIV3Schema:
              description: One action of a Job, which Rufio makes.
              type: object
              properties:
                apiVersion: *string
                kind: *string
                metadata: {type: object}
                status: *progress
                spec:
                  type: object
                  required: [task]
                  properties:
                    task: *action
                    connection:
                      description: A copy of the Machine's, which was checked there.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties: {port: {type: integer, default: 623}}

  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: workflows.tinkerbell.org}
    spec:
      group: tinkerbell.org
      scope: Namespaced
      names: {kind: Workflow, plural: workflows, shortNames: [wf], categories: [tinkerbell]}
      versions:
        - name: v1alpha1
          served: true
          storage: true
          subresources: {status: {}}
          additionalPrinterColumns:
            - {name: Template, type: string, jsonPath: .spec.templateRef}
            - *state
            - {name: Task, type: string, jsonPath: .status.currentState.taskName, priority: 1}
            - {name: Action, type: string, jsonPath: .status.currentState.actionName}
            - {name: Agent, type: string, jsonPath: .status.currentState.agentID}
            - {name: Hardware, type: string, jsonPath: .spec.hardwareRef}
            - {name: Template-Rendering, type: string, jsonPath: .status.templateRendering, priority: 1}
          schema:
            openAPIV3Schema:
              description: One run of a Template on a machine.
              type: object
              properties:
                apiVersion: *string
                kind: *string
                metadata: {type: object}
                spec:
                  type: object
                  properties:
                    templateRef: *string
                    hardwareRef: *string
                    hardwareMap: &map {type: object, additionalProperties: *string}
                    disabled: {type: boolean, description: Holds back a Workflow that has not been rendered yet.}
                    bootOptions:
                      type: object
                      properties:
                        toggleAllowNetboot:
                          {type: boolean, description: Sets allowPXE before the run and clears it after a good one.}
                        bootMode: {type: string, enum: [netboot, isoboot, iso, customboot]}
                        isoURL: {type: string, format: uri}
                        custombootConfig:
                          type: object
                          properties: {preparingActions: &actions {type: array, items: *action}, postActions: *actions}
                status:
                  description: Written by the operator and by Tinkerbell's server.
                  type: object
                  properties:
                    state: *string
                    agentID: *string
                    templateRendering: *string
                    globalTimeout: &integer {type: integer, format: int64}
                    globalExecutionStop: *time
                    bootOptions:
                      type: object
                      properties:
                        allowNetboot: {type: object, properties: {toggledTrue: *boolean, toggledFalse: *boolean}}
                        jobs:
                          type: object
                          additionalProperties:
                            {type: object, properties: {uid: *string, complete: *boolean, existingJobDeleted: *boolean}}
                    conditions:
                      type: array
                      x-kubernetes-list-type: atomic
                      items:
                        type: object
                        required: [status, type]
                        properties: {type: *string, status: *string, reason: *string, message: *string, time: *time}
                    currentState:
                      type: object
                      properties:
                        state: *string
                        agentID: *string
                        taskID: *string
                        taskName: *string
                        actionID: *string
                        actionName: *string
                    tasks:
                      type: array
                      items:
                        type: object
                        required: [actions, agentID, id, name]
                        properties:
                          id: *string
                          name: *string
                          agentID: *string
                          volumes: *strings
                          environment: *map
                          actions:
                            type: array
                            items:
                              type: object
                              required: [id]
                              properties:
                                id: *string
                                name: *string
                                image: *string
                                command: *strings
                                timeout: *integer
                                volumes: *strings
                                environment: *map
                                pid: *string
                                namespaces: {type: object, properties: {network: *string, pid: *string}}
                                state: *string
                                message: *string
                                executionStart: *time
                                executionStop: *time
                                executionDuration: *string
