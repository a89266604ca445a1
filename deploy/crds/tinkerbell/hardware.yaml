# Takes the same objects as Tinkerbell v0.25.0. Most fields are for its DHCP, boot and metadata servers.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: hardware.tinkerbell.org
  labels: {clusterctl.cluster.x-k8s.io: "", clusterctl.cluster.x-k8s.io/move: ""}  # Cluster API moves these too.
spec:
  group: tinkerbell.org
  scope: Namespaced
  names: {kind: Hardware, plural: hardware, singular: hardware, shortNames: [hw], categories: [tinkerbell]}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns: [{name: State, type: string, jsonPath: .status.state}]
      schema:
        openAPIV3Schema:
          description: A machine that Workflows provision.
          type: object
          properties:
            apiVersion: &string {type: string}
            kind: *string
            metadata: {type: object}
            status: {type: object, properties: {state: *string}}
            spec:
              type: object
              properties:
                agentID: *string
                userData: *string
                vendorData: *string
                tinkVersion: &integer {type: integer, format: int64}
                auto: {type: object, properties: {enrollmentEnabled: &off {type: boolean, default: false}}}
                disks: {type: array, items: {type: object, properties: {device: *string}}}
                bmcRef:
                  description: The Machine that controls its power. Boot modes need it.
                  type: object
                  x-kubernetes-map-type: atomic
                  required: [kind, name]
                  properties: {apiGroup: *string, kind: *string, name: *string}
                references:
                  description: Objects that a Template may read as .references.NAME, if the operator's rules allow.
                  type: object
                  additionalProperties:
                    type: object
                    properties: {group: *string, version: *string, resource: *string, namespace: *string, name: *string}
                resources:
                  type: object
                  additionalProperties:
                    x-kubernetes-int-or-string: true
                    anyOf: [{type: integer}, {type: string}]
                    pattern: '^[-+]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?(\d+\.?\d*|\.\d+))?$'
                interfaces:
                  type: array
                  items:
                    type: object
                    properties:
                      disableDhcp: *off
                      isoboot: {type: object, properties: {sourceISO: {type: string, format: uri}}}
                      netboot:
                        type: object
                        properties:
                          allowPXE: {type: boolean, description: "Whether it may netboot. A Workflow can toggle this."}
                          allowWorkflow: &boolean {type: boolean}
                          ipxe: {type: object, properties: {url: *string, contents: *string, binary: *string}}
                          pxelinux: {type: object, properties: {config: *string}}
                          osie:
                            type: object
                            properties:
                              baseURL: *string
                              kernel: *string
                              initrd: *string
                              kernelParams: &strings {type: array, items: *string}
                          rpi:
                            type: object
                            required: [serialNum]
                            properties: {serialNum: *string, firmwarePath: *string, configTxt: *string}
                      dhcp:
                        type: object
                        x-kubernetes-validations:
                          # With size(), the server's estimate of the cost is over its budget.
                          - rule: >-
                              (has(self.boot_file_name) && self.boot_file_name != '') ==
                              (has(self.tftp_server_name) && self.tftp_server_name != '')
                            message: give tftp_server_name and boot_file_name together, or neither
                        properties:
                          mac: {type: string, pattern: '[0-9a-f]{2}(:[0-9a-f]{2}){5}'}
                          hostname: *string
                          domain_name: *string
                          iface_name: *string
                          arch: *string
                          uefi: *boolean
                          lease_time: *integer
                          name_servers: *strings
                          time_servers: *strings
                          tftp_server_name: *string
                          boot_file_name: *string
                          vlan_id:
                            description: Numbers up to 4096, joined by commas.
                            type: string
                            pattern: '^(\d{1,3}|[1-3]\d{3}|40[0-8]\d|409[0-6])(,?([1-3]\d{3}|40[0-8]\d|409[0-6])|,[1-9]\d{0,2})*$'
                          ip:
                            type: object
                            properties: {address: *string, netmask: *string, gateway: *string, family: *integer}
                          classless_static_routes:
                            type: array
                            items:
                              type: object
                              required: [destination_descriptor, router]
                              properties:
                                destination_descriptor:
                                  type: string
                                  pattern: '^([01]?\d\d?|2[0-4]\d|25[0-5])(\.([01]?\d\d?|2[0-4]\d|25[0-5])){3}/([12]?\d|3[0-2])$'
                                router:
                                  type: string
                                  pattern: '^([01]?\d\d?|2[0-4]\d|25[0-5])(\.([01]?\d\d?|2[0-4]\d|25[0-5])){3}$'
                metadata:
                  type: object
                  properties:
                    state: *string
                    bonding_mode: *integer
                    manufacturer: {type: object, properties: {id: *string, slug: *string}}
                    facility:
                      type: object
                      properties: {facility_code: *string, plan_slug: *string, plan_version_slug: *string}
                    custom:
                      type: object
                      properties:
                        private_subnets: *strings
                        preinstalled_operating_system_version: &system
                          type: object
                          properties:
                            {distro: *string, version: *string, slug: *string, os_slug: *string, image_tag: *string}
                    instance:
                      type: object
                      properties:
                        id: *string
                        state: *string
                        hostname: *string
                        userdata: *string
                        crypted_root_password: *string
                        ipxe_script_url: *string
                        allow_pxe: *boolean
                        always_pxe: *boolean
                        rescue: *boolean
                        network_ready: *boolean
                        ssh_keys: *strings
                        tags: *strings
                        operating_system: *system
                        ips:
                          type: array
                          items:
                            type: object
                            properties:
                              address: *string
                              netmask: *string
                              gateway: *string
                              family: *integer
                              public: *boolean
                              management: *boolean
                        storage:
                          type: object
                          properties:
                            raid:
                              type: array
                              items:
                                type: object
                                properties: {name: *string, level: *string, devices: *strings, spare: *integer}
                            disks:
                              type: array
                              items:
                                type: object
                                properties:
                                  device: *string
                                  wipe_table: *boolean
                                  partitions:
                                    type: array
                                    items:
                                      type: object
                                      properties:
                                        label: *string
                                        number: *integer
                                        start: *integer
                                        size: *integer
                                        type_guid: *string
                            filesystems:
                              type: array
                              items:
                                type: object
                                properties:
                                  mount:
                                    type: object
                                    properties:
                                      device: *string
                                      format: *string
                                      point: *string
                                      create: {type: object, properties: {force: *boolean, options: *strings}}
                                      files:
                                        type: array
                                        items:
                                          type: object
                                          properties:
                                            path: *string
                                            contents: *string
                                            mode: *integer
                                            uid: *integer
                                            gid: *integer
