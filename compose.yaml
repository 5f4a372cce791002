# PostgreSQL, two replicas and nginx. Put POSTGRES_PASSWORD (letters and digits) in .env, then: docker compose up -d
services:
  database:
    image: postgres:17
    environment:
      POSTGRES_USER: teachdesk
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: ["CMD", "pg_isready", "-h", "127.0.0.1", "-U", "teachdesk"]
      interval: 5s
    restart: unless-stopped

  teachdesk:
    build: .
    deploy:
      replicas: 2
    environment:
      TEACHDESK_DATABASE_URL: postgresql://teachdesk:${POSTGRES_PASSWORD}@database/teachdesk
      TEACHDESK_PUBLIC_URL: ${TEACHDESK_PUBLIC_URL:-http://127.0.0.1:8000}
      FORWARDED_ALLOW_IPS: "*" # only the proxy can reach the replicas
    volumes: ["home:/data"]
    depends_on:
      database:
        condition: service_healthy
    restart: unless-stopped

  proxy:
    image: nginx:stable
    ports: ["8000:8000"]
    volumes: ["./deploy/nginx.conf:/etc/nginx/conf.d/default.conf:ro"]
    depends_on:
      teachdesk:
        condition: service_healthy
        restart: true
    restart: unless-stopped

volumes:
  database:
  home:
