# The two secrets and any other RFSELECT_ setting go in .env: see docs/deployment.md.
name: rfselect

x-rfselect: &rfselect
  build: .
  init: true
  user: "10001"
  cap_drop: [ALL]
  env_file:
    - path: .env
      required: false

x-urls: &urls
  RFSELECT_DATABASE_URL: postgresql://rfselect:${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}@postgres:5432/rfselect
  RFSELECT_BROKER_URL: redis://redis:6379/0

x-after-migration: &after-migration
  migrate:
    condition: service_completed_successfully
  redis:
    condition: service_healthy

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    command: [postgres, -c, max_connections=300]
    shm_size: 256mb
    environment:
      POSTGRES_USER: rfselect
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, rfselect]
      interval: 5s
      retries: 20

  # It carries only "there is work", so it keeps nothing on disk.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  migrate:
    <<: *rfselect
    command: [rfselect, migrate]
    environment: *urls
    depends_on:
      postgres:
        condition: service_healthy

  api:
    <<: *rfselect
    restart: unless-stopped
    command: [rfselect, api, --host, 0.0.0.0, --port, "8000"]
    environment:
      <<: *urls
      RFSELECT_ADMIN_KEY: ${RFSELECT_ADMIN_KEY:?set RFSELECT_ADMIN_KEY in .env}
    ports:
      - ${RFSELECT_PUBLISH:-127.0.0.1:8000}:8000
    volumes:
      - uploads:/home/rfselect/data
    depends_on: *after-migration
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 10s
      timeout: 10s
      start_period: 60s

  worker:
    <<: *rfselect
    restart: unless-stopped
    command: [rfselect, worker]
    environment:
      <<: *urls
      RFSELECT_ADMIN_KEY: ""
    volumes:
      - kernels:/home/rfselect/.cache
    depends_on: *after-migration
    healthcheck:
      test: [CMD, rfselect, worker, --check]
      interval: 30s
      timeout: 40s
      start_period: 120s

volumes:
  database:
  uploads:
  kernels:
