# One service on this machine's port 8080:
#   export RASTERD_TOKEN=$(openssl rand -hex 16)
#   docker compose -f deploy/compose.yaml up -d
name: rasterd
services:
  rasterd:
    build: ..
    image: rasterd
    pull_policy: build
    restart: unless-stopped
    environment:
      RASTERD_TOKEN: ${RASTERD_TOKEN:?Set it to a secret of your own}
    ports:
      # Without the address, other machines can reach it.
      - 127.0.0.1:8080:8080
    volumes:
      - data:/data
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
volumes:
  data:
