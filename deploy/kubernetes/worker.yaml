# scaling.yaml sets the number of replicas.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: rasterd-worker
spec:
  selector:
    matchLabels: {app: rasterd-worker}
  template:
    metadata:
      labels: {app: rasterd-worker}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: worker
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          image: rasterd
          args: [worker]
          envFrom:
            - configMapRef: {name: rasterd}
            - secretRef: {name: rasterd}
          ports:
            - {name: http, containerPort: 8080}
          # A restart mends no outage of NATS or S3, so only readiness asks for them.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          # rasterd takes its threads and its memory budget from the limits.
          resources:
            requests: {cpu: "2", memory: 4Gi}
            limits: {cpu: "2", memory: 4Gi}
          volumeMounts:
            - {name: scratch, mountPath: /data}
      volumes:
        - name: scratch
          emptyDir: {sizeLimit: 10Gi}
