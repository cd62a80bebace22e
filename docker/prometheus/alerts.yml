groups:
  - name: editnts
    rules:
      - alert: EditNTSDown
        expr: absent(editnts_worker_up == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica is working.

      - alert: EditNTSWorkerFailed
        expr: editnts_worker_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The worker of {{ $labels.instance }} is dead or stuck. Restart it.

      - alert: EditNTSErrors
        expr: |
          sum(rate(editnts_requests_total{route=~"/simplify.*|/v2/check", status=~"5.."}[5m]))
            / sum(rate(editnts_requests_total{route=~"/simplify.*|/v2/check"}[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Over 1% of requests end in a 5xx.

      - alert: EditNTSSlow
        expr: |
          histogram_quantile(0.99, sum by (le) (rate(editnts_request_duration_seconds_bucket{route="/simplify"}[5m]))) > 5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The p99 latency of /simplify is over 5 s.

      - alert: EditNTSSaturated
        expr: avg(rate(editnts_worker_busy_seconds_total[5m])) > 0.9
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The workers are busy over 90% of the time. Add replicas.

      - alert: EditNTSRefusing
        expr: |
          sum(rate(editnts_requests_total{status="429"}[5m]))
            / sum(rate(editnts_requests_total{route=~"/simplify.*|/v2/check"}[5m])) > 0.05
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Over 5% of requests find the queue full. Add replicas.
