# Prometheus alert rules.
groups:
  - name: curfew
    rules:
      - alert: CurfewIsDown
        expr: absent(curfew_ready == 1)
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "No replica is ready, so nobody can reach a cluster through Curfew."}
      - alert: CurfewReplicaNotReady
        expr: curfew_ready == 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "A replica cannot confirm access with its database, and refuses requests."}
      - alert: CurfewRidesOutAnOutage
        expr: max(curfew_outage_riding_out) == 1
        for: 30s
        labels: {severity: critical}
        annotations: {summary: "No replica has the database. Shells and reads go on until the grace period ends."}
      - alert: CurfewRefusesWithoutItsDatabase
        expr: curfew_outage_refusing == 1
        for: 30s
        labels: {severity: critical}
        annotations: {summary: "A replica has lost the database and refuses every call. Its log says why."}
      - alert: CurfewGatewayFails
        expr: sum by (refusal) (rate(curfew_gateway_requests_total{code=~"5..", refusal!=""}[5m])) > 0.1
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The gateway fails requests: {{ $labels.refusal }}."}
      - alert: CurfewClusterUnreachable
        expr: max(curfew_clusters_unreachable) > 0
        labels: {severity: warning}
        annotations: {summary: "A cluster or its connector has been away for a minute. Admin → Clusters says which."}
      - alert: CurfewIsSlow
        expr: histogram_quantile(0.95, sum by (le) (rate(curfew_gateway_added_seconds_bucket[10m]))) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "The gateway adds over 100 ms. Look at the database."}
      - alert: CurfewAuditFallsBehind
        expr: curfew_audit_waiting_events > 10000
        for: 2m
        labels: {severity: warning}
        annotations: {summary: "Audit events are not being stored. At 100,000 the gateway refuses."}
      - alert: CurfewSealsFail
        expr: sum(rate(curfew_seal_failures_total[2m])) > 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "Audit events are not being sealed. Run curfew audit verify."}
      - alert: CurfewSinkIsStuck
        expr: max(curfew_sinks_failing) > 0
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "An audit sink takes no events. The workspace's settings say why."}
      - alert: CurfewEmailIsLost
        expr: sum(increase(curfew_email_failures_total{outcome="gave_up"}[1h])) > 0
        labels: {severity: warning}
        annotations: {summary: "An e-mail was given up on. Admin → Settings says why."}
      - alert: CurfewJobsWait
        expr: max(curfew_jobs_waiting) > 100
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "Background jobs are piling up."}
