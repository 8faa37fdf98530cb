# Needs KEDA. It asks NATS how many jobs wait or run, and keeps one worker for every 20.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: rasterd-worker
spec:
  scaleTargetRef: {name: rasterd-worker}
  minReplicaCount: 1
  maxReplicaCount: 50
  triggers:
    - type: nats-jetstream
      name: jobs
      metadata:
        natsServerMonitoringEndpoint: nats.rasterd.svc:8222
        account: $G
        stream: rasterd-work
        consumer: job
        lagThreshold: "20"
    - type: nats-jetstream
      name: batches
      metadata:
        natsServerMonitoringEndpoint: nats.rasterd.svc:8222
        account: $G
        stream: rasterd-work
        consumer: batch
        lagThreshold: "20"
