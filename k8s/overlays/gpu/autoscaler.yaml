apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: editnts
spec:
  minReplicas: 1
  maxReplicas: 4
