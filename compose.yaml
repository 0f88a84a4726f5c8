# Put POSTGRES_PASSWORD and SYNCANIX_SECRET_KEY (`openssl rand -hex 32` makes each) in .env, with any other variables.
services:
  syncanix:
    build: .
    restart: unless-stopped
    # Longer than the 25 s that the server gives calls and replies to finish.
    stop_grace_period: 30s
    ports:
      - 127.0.0.1:8787:8787
    env_file: .env
    environment:
      DATABASE_URL: postgres://syncanix:${POSTGRES_PASSWORD:?}@database/syncanix
      SYNCANIX_SECRET_KEY: ${SYNCANIX_SECRET_KEY:?}
    depends_on:
      database:
        condition: service_healthy

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: syncanix
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, syncanix]
      interval: 2s
      retries: 30
    volumes:
      - database:/var/lib/postgresql/data

volumes:
  database:
