# One image for the gateway and for sessions. The context is your folder of tools; see docs/kubernetes.md.
#   docker build -f deploy/Dockerfile --build-context toolcrib=. -t IMAGE FOLDER
FROM node:22-bookworm-slim AS package
WORKDIR /source
COPY --from=toolcrib . .
RUN --mount=type=secret,id=npmrc,target=/root/.npmrc npm ci --ignore-scripts && npm pack --pack-destination /tmp

FROM node:22-bookworm-slim
# Without chromium the image is much smaller, and has no browser type.
ARG PACKAGES="ca-certificates chromium curl git python3 python3-ipython"
RUN apt-get update \
  && apt-get install -y --no-install-recommends $PACKAGES \
  && rm -rf /var/lib/apt/lists/*
# Chromium's own sandbox needs namespaces, which a Pod may not make.
RUN mkdir -p /etc/chromium.d \
  && echo 'export CHROMIUM_FLAGS="$CHROMIUM_FLAGS --no-sandbox"' >/etc/chromium.d/no-sandbox
RUN --mount=from=package,source=/tmp,target=/package npm install --global /package/toolcrib-*.tgz

ENV TOOLCRIB_HOME=/home/node/.toolcrib TOOLCRIB_SANDBOX=process
COPY --chown=1000:1000 . /home/node/tools
WORKDIR /home/node/tools
USER 1000:1000
# A Pod has no network, so every package is installed now.
RUN --mount=type=secret,id=npmrc,target=/home/node/.npmrc,uid=1000 \
  if [ -f package-lock.json ]; then npm ci --omit=dev --ignore-scripts; fi \
  && toolcrib serve --install
ENTRYPOINT ["toolcrib"]
