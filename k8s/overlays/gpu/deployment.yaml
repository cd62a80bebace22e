apiVersion: apps/v1
kind: Deployment
metadata:
  name: editnts
spec:
  # A surge needs a spare GPU, and without one the rollout would never end.
  strategy:
    rollingUpdate: {maxUnavailable: 1, maxSurge: 0}
  template:
    spec:
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      containers:
        - name: editnts
          resources:
            requests: {memory: 4Gi}
            limits: {memory: 4Gi, nvidia.com/gpu: 1}
