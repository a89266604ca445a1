apiVersion: apps/v1
kind: Deployment
metadata:
  name: reckon
  namespace: reckon-system
  labels: {app.kubernetes.io/name: reckon}
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: reckon}
  template:
    metadata:
      labels: {app.kubernetes.io/name: reckon}
    spec:
      serviceAccountName: reckon
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        # Otherwise each mount would open the journal's private files to the group.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: reckon}
      containers:
        - name: reckon
          image: reckon:0.1.0
          args:
            - run
            - --data-dir=/var/lib/reckon/journal
            - --retain-size=1Gi
            - --leader-elect
            - --metrics-bind-address=:8080
            - --health-probe-bind-address=:8081
            - --log-format=json
          env:
            - {name: ENABLE_WEBHOOKS, value: "false"}
          ports:
            - {name: metrics, containerPort: 8080}
            - {name: health, containerPort: 8081}
          startupProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 20
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 5
            timeoutSeconds: 5
          # By "Sizing" in docs/performance.md: the request suits 6,500 Workspaces, and the limit 98,000.
          resources:
            requests: {cpu: 50m, memory: 128Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: journal, mountPath: /var/lib/reckon}
      volumes:
        # Outlives a crash but not the pod; components/persistent-journal outlives both. It has room for what is
        # retained, for compaction, and for one journal that was set aside.
        - name: journal
          emptyDir: {sizeLimit: 4Gi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: reckon, namespace: reckon-system}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: reckon}
