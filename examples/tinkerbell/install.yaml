# Netboots a machine through its BMC, and writes an image to its first disk.
apiVersion: tinkerbell.org/v1alpha1
kind: Hardware
metadata: {name: rack1-node1, namespace: metal}
spec:
  bmcRef: {apiGroup: bmc.tinkerbell.org, kind: Machine, name: rack1-node1}
  disks: [{device: /dev/nvme0n1}]
  interfaces:
    - dhcp:
        mac: "02:00:00:00:01:01"
        hostname: node1
        uefi: true
        ip: {address: 192.0.2.11, netmask: 255.255.255.0, gateway: 192.0.2.1}
      netboot: {allowPXE: false, allowWorkflow: true}
---
apiVersion: tinkerbell.org/v1alpha1
kind: Template
metadata: {name: install, namespace: metal}
spec:
  data: |
    name: install
    global_timeout: 1800
    tasks:
      - name: operating-system
        worker: "{{ .agent }}"
        volumes: ["/dev:/dev"]
        actions:
          - name: write-image
            image: quay.io/tinkerbell/actions/image2disk:latest
            timeout: 900
            environment:
              DEST_DISK: {{ index .Hardware.Disks 0 }}
              IMG_URL: {{ .image | quote }}
              COMPRESSED: {{ hasSuffix ".gz" .image | quote }}
---
apiVersion: tinkerbell.org/v1alpha1
kind: Workflow
metadata: {name: install-node1, namespace: metal}
spec:
  templateRef: install
  hardwareRef: rack1-node1
  hardwareMap: {agent: "02:00:00:00:01:01", image: "http://images.example.com/debian-12.raw.gz"}
  bootOptions: {toggleAllowNetboot: true, bootMode: netboot}
