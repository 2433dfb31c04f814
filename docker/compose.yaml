# NEO4J_PASSWORD=... docker compose -f docker/compose.yaml up -d
name: swaygraph

services:
  neo4j:
    image: neo4j:5.26-community
    restart: unless-stopped
    # The last checkpoint of a large graph outlasts Docker's ten seconds.
    stop_grace_period: 2m
    # The image's own NEO4J_AUTH refuses a password that holds a slash, and then logs it.
    entrypoint: [tini, -g, --, sh, -ec]
    command:
      - |
        su-exec neo4j:neo4j neo4j-admin dbms set-initial-password -- "$$INITIAL_PASSWORD"
        exec /startup/docker-entrypoint.sh neo4j
    environment:
      INITIAL_PASSWORD: ${NEO4J_PASSWORD:?Set NEO4J_PASSWORD, of at least 8 characters}
      NEO4J_PLUGINS: '["graph-data-science"]'
      NEO4J_server_memory_heap_max__size: ${SWAYGRAPH_HEAP:-2g}
      NEO4J_server_memory_pagecache_size: ${SWAYGRAPH_PAGE_CACHE:-2g}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      # Without these two, even a read-only query can read local files and fetch URLs.
      NEO4J_dbms_security_allow__csv__import__from__file__urls: "false"
      NEO4J_internal_dbms_cypher__ip__blocklist: 0.0.0.0/0,::/0
      NEO4J_db_tx__log_rotation_retention__policy: keep_none
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    volumes:
      - neo4j:/data
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://127.0.0.1:7474"]
      interval: 10s
      start_period: 5m

  scheduler: &swaygraph
    build:
      context: ..
      dockerfile: docker/Dockerfile
    restart: unless-stopped
    depends_on:
      neo4j:
        condition: service_healthy
    environment:
      NEO4J_URI: bolt://neo4j:7687
      NEO4J_USERNAME: neo4j
      NEO4J_PASSWORD: ${NEO4J_PASSWORD:?Set NEO4J_PASSWORD, of at least 8 characters}
      SWAYGRAPH_CRON: ${SWAYGRAPH_CRON:-}
      SWAYGRAPH_TIMEZONE: ${SWAYGRAPH_TIMEZONE:-UTC}
      SWAYGRAPH_MODEL: ${SWAYGRAPH_MODEL:-}
    volumes:
      - state:/state
      - ${SWAYGRAPH_INBOX:-inbox}:/inbox
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  serve:
    <<: *swaygraph
    # On all of the container's addresses, of which only the host's loopback is published.
    command: [serve, --host, 0.0.0.0]
    ports:
      - 127.0.0.1:8765:8765
    volumes:
      - state:/state
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - |
          import pathlib, requests
          token = pathlib.Path("serve.token").read_text()
          answer = requests.get("http://127.0.0.1:8765/health", headers={"Authorization": f"Bearer {token}"})
          answer.raise_for_status()
      interval: 30s

volumes:
  neo4j:
  state:
  inbox:
