# A front end on this machine's port 8080, two workers, NATS and an S3 server:
#   for name in RASTERD_TOKEN NATS_TOKEN S3_SECRET; do echo "$name=$(openssl rand -hex 16)"; done >deploy/.env
#   docker compose -f deploy/compose.cluster.yaml up -d
name: rasterd-cluster

x-rasterd: &rasterd
  # Compose builds the two services at once, so each gets an image name of its own from it.
  build: ..
  pull_policy: build
  restart: unless-stopped
  depends_on: [nats, s3]
  environment:
    RASTERD_TOKEN: ${RASTERD_TOKEN:?Set it to a secret of your own}
    RASTERD_NATS: nats://${NATS_TOKEN:?Set it to a secret of your own}@nats:4222
    RASTERD_S3: http://s3:8333/renders
    AWS_ACCESS_KEY_ID: rasterd
    AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?Set it to a secret of your own}
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  front-end:
    <<: *rasterd
    command: [serve]
    ports:
      # Without the address, other machines can reach it.
      - 127.0.0.1:8080:8080

  worker:
    <<: *rasterd
    command: [worker]
    deploy:
      replicas: 2
      resources:
        limits: {cpus: "2", memory: 4g}

  nats:
    image: nats:2.10-alpine
    restart: unless-stopped
    command: [--config, /nats.conf]
    configs: [nats.conf]
    volumes:
      - nats:/data

  s3:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    # Only the S3 port asks for credentials, so the others stay inside the container.
    command:
      - server
      - -dir=/data
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -master.telemetry=false
      - -master.volumeSizeLimitMB=1024
      - -volume.max=0
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port.iceberg=0
      - -s3.config=/s3.json
    configs: [s3.json]
    volumes:
      - s3:/data

configs:
  nats.conf:
    content: |
      jetstream { store_dir: /data, sync_interval: always }
      authorization { token: "${NATS_TOKEN}" }
  s3.json:
    content: |
      {"identities": [{"name": "rasterd", "actions": ["Admin", "Read", "Write", "List"],
                       "credentials": [{"accessKey": "rasterd", "secretKey": "${S3_SECRET}"}]}]}

volumes:
  nats:
  s3:
