# Hands a Secret to a template. The Workflow says that the reference is denied until reckon runs with
#   --tink-controller-reference-allow-list-rules='{"reference": {"namespace": ["metal"], "name": ["enrolment"]}}'
apiVersion: v1
kind: Secret
metadata: {name: enrolment, namespace: metal}
stringData: {token: not-a-real-token}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reckon-references, namespace: metal}
rules: [{apiGroups: [""], resources: [secrets], resourceNames: [enrolment], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: reckon-references, namespace: metal}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reckon-references}
subjects: [{kind: ServiceAccount, name: reckon, namespace: reckon-system}]
---
apiVersion: tinkerbell.org/v1alpha1
kind: Hardware
metadata: {name: rack1-node2, namespace: metal}
spec:
  interfaces: [{dhcp: {mac: "02:00:00:00:01:02"}}]
  references:
    enrolment: {version: v1, resource: secrets, namespace: metal, name: enrolment}
---
apiVersion: tinkerbell.org/v1alpha1
kind: Template
metadata: {name: enrol, namespace: metal}
spec:
  data: |
    name: enrol
    global_timeout: 300
    tasks:
      - name: inventory
        worker: "{{ (index .hardware.spec.interfaces 0).dhcp.mac }}"
        actions:
          - name: enrol
            image: registry.example.com/enrol:1
            timeout: 60
            environment:
              TOKEN: {{ .references.enrolment.data.token | b64dec | quote }}
---
apiVersion: tinkerbell.org/v1alpha1
kind: Workflow
metadata: {name: enrol-node2, namespace: metal}
spec: {templateRef: enrol, hardwareRef: rack1-node2}
