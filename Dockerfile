FROM node:26-slim AS build
WORKDIR /app
COPY . .
RUN npm ci --ignore-scripts && npm run build && npm prune --omit=dev --ignore-scripts

FROM node:26-slim
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
RUN ln -s /app/dist/server/cli.js /usr/local/bin/syncanix && install -d -o node -g node -m 700 /data/.syncanix
USER node
# The data directory is .syncanix in the working directory, so `docker exec ... syncanix doctor` needs no flag.
WORKDIR /data
VOLUME /data
EXPOSE 8787
HEALTHCHECK CMD ["node", "-e", "fetch('http://127.0.0.1:8787/healthz').then((r) => process.exit(r.ok ? 0 : 1))"]
CMD ["syncanix", "serve", "--host", "0.0.0.0"]
