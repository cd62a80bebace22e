apiVersion: v1
kind: Service
metadata:
  name: editnts
  labels: {app.kubernetes.io/name: editnts}
spec:
  selector: {app.kubernetes.io/name: editnts}
  ports:
    - {name: http, port: 8000, targetPort: http}
