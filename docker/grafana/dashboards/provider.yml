apiVersion: 1
providers:
  - name: editnts
    type: file
    options:
      path: /etc/grafana/provisioning/dashboards
