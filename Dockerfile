# The image of any one provider, from its built bundle. `npx nx image aws` passes the arguments.
ARG DISTROLESS=gcr.io/distroless/cc-debian13:nonroot
# Distroless has no tag for a version of Node, and 24.17 and 24.18 reject an IPv6 address in a
# certificate, such as an API server's.
ARG NODE_IMAGE=docker.io/library/node:24.24.0-trixie-slim
# Replaces both, and then neither is pulled.
ARG BASE_IMAGE

FROM ${NODE_IMAGE} AS node
FROM ${DISTROLESS} AS distroless-with-node
COPY --from=node /usr/local/bin/node /nodejs/bin/node
COPY --from=node /usr/local/LICENSE /nodejs/LICENSE

FROM ${BASE_IMAGE:-distroless-with-node}

ARG DISTROLESS
ARG BASE_IMAGE
ARG APP
ARG VERSION
ARG DESCRIPTION
ARG REVISION
ARG CREATED
ARG SOURCE
LABEL org.opencontainers.image.title="bellwether-${APP}" \
      org.opencontainers.image.description="${DESCRIPTION}" \
      org.opencontainers.image.version="${VERSION}" \
      org.opencontainers.image.revision="${REVISION}" \
      org.opencontainers.image.created="${CREATED}" \
      org.opencontainers.image.source="${SOURCE}" \
      org.opencontainers.image.licenses="Apache-2.0" \
      org.opencontainers.image.base.name="${BASE_IMAGE:-$DISTROLESS}"

# The bundle is plain JavaScript and nothing is RUN, so another architecture needs no emulator.
COPY --chmod=755 apps/${APP}/dist /app

# Distroless keeps Node off its PATH; other bases have it there.
# The AWS SDK fails without a home, and a base need not have a line for this user in /etc/passwd.
ENV PATH="/nodejs/bin:${PATH}" HOME=/home/nonroot
# A number, so that the kubelet can check runAsNonRoot.
USER 65532:65532
ENTRYPOINT ["node", "/app/main.js"]
CMD ["--help"]
