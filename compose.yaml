# docker compose up: the service on :8000, Prometheus on :9090 and Grafana on :3000. See docs/operations.md.
name: editnts

x-hardened: &hardened
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local

x-editnts: &editnts
  <<: *hardened
  pull_policy: build
  init: true
  # A drain takes at most max_request_s + 2 × max_transfer_s.
  stop_grace_period: 370s
  volumes:
    - ${MODELS_DIR:-./docker/models}:/models:ro
  # A name with no value is passed on from your shell or from .env, if it is set there.
  environment:
    - EDITNTS_MODEL
    - EDITNTS_GLOSSARY
    - EDITNTS_CRITIC
    - EDITNTS_THREADS
    - EDITNTS_API_KEYS
    - EDITNTS_CORS_ORIGINS
    - EDITNTS_MAX_BODY_BYTES
    - EDITNTS_MAX_TEXTS
    - EDITNTS_MAX_TERMS
    - EDITNTS_MAX_DEPTH
    - EDITNTS_MAX_QUEUE_REQUESTS
    - EDITNTS_MAX_QUEUE_BYTES
    - EDITNTS_MAX_BATCH_SENTENCES
    - EDITNTS_MAX_REQUEST_S
    - EDITNTS_MAX_TRANSFER_S
  # Prometheus finds whichever of the two services are running under this one name.
  networks:
    default:
      aliases: [editnts-replicas]

services:
  editnts:
    <<: *editnts
    image: editnts:0.1.0
    build: {context: ., dockerfile: docker/Dockerfile, target: cpu}
    ports: ["127.0.0.1:8000:8000"]
    cpus: ${CPUS:-2}
    mem_limit: 1g

  editnts-gpu:
    <<: *editnts
    profiles: [gpu]
    image: editnts:0.1.0-cuda
    build: {context: ., dockerfile: docker/Dockerfile, target: cuda}
    ports: ["127.0.0.1:8001:8000"]
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

  prometheus:
    <<: *hardened
    image: prom/prometheus:v2.53.4
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./docker/prometheus:/etc/prometheus:ro
      - prometheus:/prometheus

  grafana:
    <<: *hardened
    image: grafana/grafana:11.6.0
    ports: ["127.0.0.1:3000:3000"]
    # Anyone on this host may look, and there is no account with a default password.
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/provisioning/dashboards/editnts.json
    volumes:
      - ./docker/grafana/datasources:/etc/grafana/provisioning/datasources:ro
      - ./docker/grafana/dashboards:/etc/grafana/provisioning/dashboards:ro
      - grafana:/var/lib/grafana
    depends_on: [prometheus]

volumes:
  prometheus:
  grafana:
