# Replicas behind nginx, at http://localhost:8080/thalweg/
#   docker compose -f deploy/compose.yaml up --build
name: thalweg

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

services:
  thalweg:
    <<: *confined
    build: ..
    mem_limit: 4g
    deploy:
      replicas: ${REPLICAS:-2}

  proxy:
    <<: *confined
    image: nginx:stable-alpine
    user: "101:101"
    # The image's own entry point would try to edit its configuration.
    entrypoint: [nginx, -p, /tmp, -e, stderr, -c, /etc/thalweg/nginx.conf]
    tmpfs: [/tmp]
    volumes:
      - ./nginx.conf:/etc/thalweg/nginx.conf:ro
    ports: ["${PORT:-8080}:8080"]
    ulimits:
      nofile: 16384
    depends_on:
      # nginx looks the replicas up once, when it starts.
      thalweg: { condition: service_healthy, restart: true }
