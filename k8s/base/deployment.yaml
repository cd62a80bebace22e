apiVersion: apps/v1
kind: Deployment
metadata:
  name: editnts
  labels: {app.kubernetes.io/name: editnts}
spec:
  # There is no `replicas` here, or each apply would undo the autoscaler's work.
  selector:
    matchLabels: {app.kubernetes.io/name: editnts}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: {app.kubernetes.io/name: editnts}
    spec:
      # Otherwise the Service named editnts sets EDITNTS_PORT=tcp://..., and the pod does not start.
      enableServiceLinks: false
      automountServiceAccountToken: false
      # A drain takes at most drain_delay_s + max_request_s + 2 × max_transfer_s.
      terminationGracePeriodSeconds: 380
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: editnts}
      containers:
        - name: editnts
          image: editnts:0.1.0
          ports:
            - {name: http, containerPort: 8000}
          env:
            # Requests keep arriving until every node has heard that the pod is going.
            - {name: EDITNTS_DRAIN_DELAY_S, value: "10"}
          envFrom:
            - configMapRef: {name: editnts, optional: true}
            - secretRef: {name: editnts, optional: true}
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {cpu: "2", memory: 1Gi}
          startupProbe:
            httpGet: {path: /ready, port: http}
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /ready, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /health, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 512Mi}
