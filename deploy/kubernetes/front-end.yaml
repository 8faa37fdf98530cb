apiVersion: v1
kind: Service
metadata:
  name: rasterd
spec:
  selector: {app: rasterd-front-end}
  ports:
    - {name: http, port: 8080, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: rasterd-front-end
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: rasterd-front-end}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: rasterd-front-end
spec:
  replicas: 2
  selector:
    matchLabels: {app: rasterd-front-end}
  template:
    metadata:
      labels: {app: rasterd-front-end}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: front-end
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          image: rasterd
          args: [serve]
          envFrom:
            - configMapRef: {name: rasterd}
            - secretRef: {name: rasterd}
          ports:
            - {name: http, containerPort: 8080}
          # From SIGTERM on it refuses work, so the Service must first have stopped sending any.
          lifecycle:
            preStop:
              exec: {command: [sleep, "5"]}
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
            requests: {cpu: "1", memory: 4Gi}
            limits: {cpu: "2", memory: 4Gi}
          volumeMounts:
            - {name: scratch, mountPath: /data}
      volumes:
        - name: scratch
          emptyDir: {sizeLimit: 10Gi}
