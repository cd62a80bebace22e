apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: editnts
  labels: {app.kubernetes.io/name: editnts}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: editnts}
