# Any Debian-like image with Python 3.11 or later, and its venv module, will do.
ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS build
ARG MODELS="default"
WORKDIR /src
ENV PIP_NO_CACHE_DIR=1 PIP_CONSTRAINT=/src/constraints.txt WIRE_MODEL_CACHE=/opt/models
COPY constraints.txt pyproject.toml README.md LICENSE ./
COPY light light
COPY ingest ingest
COPY wire_server wire_server
RUN python3 -m venv /opt/wire && /opt/wire/bin/pip install "./light[s3]"
# Only a model that is not built in needs torch, to be converted. That environment does not go on.
RUN if [ -z "$(printf '%s\n' ${MODELS} | grep -vxE 'default|fast|multilingual')" ]; then \
      /opt/wire/bin/wire models ${MODELS}; \
    else \
      python3 -m venv /opt/full \
      && (/opt/full/bin/pip install --no-deps --retries 0 --timeout 10 --index-url https://download.pytorch.org/whl/cpu torch || true) \
      && /opt/full/bin/pip install --no-compile . \
      && /opt/full/bin/wire models ${MODELS}; \
    fi \
 && chmod -R a+rX /opt/models

FROM ${BASE}
# git dates the passages of a mounted repository.
RUN apt-get update && apt-get install --yes --no-install-recommends git && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 10001 --create-home wire && install --directory --owner wire /data /docs
COPY --from=build /opt/wire /opt/wire
COPY --from=build /opt/models /opt/models
ENV PATH=/opt/wire/bin:$PATH WIRE_CONTAINER=/data WIRE_MODEL_CACHE=/opt/models HF_HUB_OFFLINE=1
USER 10001
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=30s --timeout=5s --start-period=20s \
  CMD ["python3", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/healthz'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["wire"]
CMD ["serve", "/docs", "--http", "--host", "0.0.0.0"]
