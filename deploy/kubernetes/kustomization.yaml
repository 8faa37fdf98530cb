# Set the image and the bucket, make the Secret as docs/cluster.md shows, and then:
#   kubectl apply -k deploy/kubernetes
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: rasterd
resources:
  - namespace.yaml
  - nats.yaml
  - front-end.yaml
  - worker.yaml
  - scaling.yaml
images:
  - name: rasterd
    newName: rasterd # where you have pushed it
    newTag: 0.1.0
configMapGenerator:
  - name: rasterd
    literals:
      - RASTERD_S3=https://s3.example.com/renders
      - AWS_REGION=us-east-1
      # Kubernetes kills a pod 30 seconds after SIGTERM.
      - RASTERD_GRACE=20
