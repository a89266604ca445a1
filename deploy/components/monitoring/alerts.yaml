# docs/alerts.md says what to do about each.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {name: reckon, namespace: reckon-system}
spec:
  groups:
    - name: reckon
      rules:
        - alert: ReckonDown
          expr: absent(up{job="reckon"} == 1)
          for: 5m
          labels: {severity: critical}
          annotations: {summary: "No replica of reckon answers Prometheus."}
        - alert: ReckonNoLeader
          expr: max by (namespace) (leader_election_master_status{job="reckon"}) == 0
          for: 2m
          labels: {severity: critical}
          annotations: {summary: "No replica of reckon leads, so no Workspace is started or repaired."}
        - alert: ReckonOutOfContact
          expr: reckon_in_contact{job="reckon"} == 0
          for: 5m
          labels: {severity: warning}
          annotations: {summary: "{{ $labels.pod }} cannot list or watch all that it needs."}
        - alert: ReckonJournalUnwritable
          expr: reckon_journal_writable{job="reckon"} == 0
          for: 1m
          labels: {severity: critical}
          annotations: {summary: "{{ $labels.pod }} cannot write its journal, so it writes nothing to the cluster."}
        - alert: ReckonJournalSlow
          expr: >-
            histogram_quantile(0.99, sum by (le, pod) (rate(reckon_journal_sync_seconds_bucket{job="reckon"}[5m]))) > 0.5
          for: 15m
          labels: {severity: warning}
          annotations: {summary: "{{ $labels.pod }} waits more than half a second for its disk."}
        - alert: ReckonFallingBehind
          expr: >-
            histogram_quantile(0.99, sum by (le, pod) (rate(reckon_event_to_write_seconds_bucket{job="reckon"}[5m]))) > 10
          for: 15m
          labels: {severity: warning}
          annotations: {summary: "{{ $labels.pod }} takes more than ten seconds to act on a change."}
        - alert: ReckonDecisionsFailing
          expr: sum by (controller) (increase(controller_runtime_reconcile_errors_total{job="reckon"}[30m])) > 0
          for: 1h
          labels: {severity: warning}
          annotations: {summary: "Decisions about a {{ $labels.controller }} have kept ending in errors for an hour."}
        - alert: ReckonRequestsRefused
          expr: sum by (pod, code) (rate(rest_client_requests_total{job="reckon", code=~"401|403|429|5.."}[5m])) > 0.1
          for: 15m
          labels: {severity: warning}
          annotations: {summary: "The API server keeps answering {{ $labels.pod }} with {{ $labels.code }}."}
        - alert: ReckonRestarting
          expr: changes(process_start_time_seconds{job="reckon"}[30m]) > 2
          labels: {severity: warning}
          annotations: {summary: "{{ $labels.pod }} has restarted more than twice in half an hour."}
        - alert: ReckonCertificateUnreadable
          expr: increase(certwatcher_read_certificate_errors_total{job="reckon"}[1h]) > 0
          labels: {severity: warning}
          annotations: {summary: "{{ $labels.pod }} could not load a new certificate for its webhooks."}
