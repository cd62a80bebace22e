apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: editnts
  labels: {app.kubernetes.io/name: editnts}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: editnts}
  endpoints:
    - {port: http, path: /metrics, interval: 15s}
