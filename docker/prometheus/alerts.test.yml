# promtool test rules alerts.test.yml
rule_files: [alerts.yml]

tests:
  - name: nothing fires just inside every threshold, or for a failing probe
    interval: 1m
    input_series:
      - {series: 'editnts_worker_up{instance="a"}', values: 1x30}
      - {series: 'editnts_worker_busy_seconds_total{instance="a"}', values: 0+53x30}
      - {series: 'editnts_requests_total{route="/simplify", status="200"}', values: 0+950x30}
      - {series: 'editnts_requests_total{route="/simplify", status="429"}', values: 0+45x30}
      - {series: 'editnts_requests_total{route="/simplify", status="500"}', values: 0+9x30}
      - {series: 'editnts_requests_total{route="/ready", status="503"}', values: 0+500x30}
      - {series: 'editnts_request_duration_seconds_bucket{route="/simplify", le="5.0"}', values: 0+995x30}
      - {series: 'editnts_request_duration_seconds_bucket{route="/simplify", le="10.0"}', values: 0+1000x30}
      - {series: 'editnts_request_duration_seconds_bucket{route="/simplify", le="+Inf"}', values: 0+1000x30}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 25m, exp_samples: []}

  - name: each fires just outside its threshold
    interval: 1m
    input_series:
      - {series: 'editnts_worker_up{instance="a"}', values: 1x30}
      - {series: 'editnts_worker_up{instance="b"}', values: 0x30}
      - {series: 'editnts_worker_busy_seconds_total{instance="a"}', values: 0+55x30}
      - {series: 'editnts_requests_total{route="/simplify", status="200"}', values: 0+930x30}
      - {series: 'editnts_requests_total{route="/simplify", status="429"}', values: 0+55x30}
      - {series: 'editnts_requests_total{route="/simplify/batch", status="504"}', values: 0+11x30}
      - {series: 'editnts_request_duration_seconds_bucket{route="/simplify", le="5.0"}', values: 0+985x30}
      - {series: 'editnts_request_duration_seconds_bucket{route="/simplify", le="10.0"}', values: 0+1000x30}
      - {series: 'editnts_request_duration_seconds_bucket{route="/simplify", le="+Inf"}', values: 0+1000x30}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - {labels: '{alertname="EditNTSWorkerFailed"}', value: 1}
          - {labels: '{alertname="EditNTSErrors"}', value: 1}
          - {labels: '{alertname="EditNTSSlow"}', value: 1}
          - {labels: '{alertname="EditNTSSaturated"}', value: 1}
          - {labels: '{alertname="EditNTSRefusing"}', value: 1}

  - name: a service that vanishes is down after two minutes
    interval: 1m
    input_series:
      - {series: 'editnts_worker_up{instance="a"}', values: 1 1 1 stale}
    alert_rule_test:
      - {alertname: EditNTSDown, eval_time: 4m, exp_alerts: []}
      - alertname: EditNTSDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: No replica is working.}
