# The Home Assistant add-on and the plain Docker image. For CUDA: --build-arg EXTRAS=cuda
FROM python:3.13-slim-trixie

ARG EXTRAS=""
ENV PATH=/opt/venv/bin:$PATH \
    PYTHONPATH=/opt/app \
    XDG_DATA_HOME=/var/lib

COPY pyproject.toml README.md LICENSE /tmp/source/
COPY hayakoe_wyoming /tmp/source/hayakoe_wyoming
COPY addon /opt/app/addon
# The link gives `docker exec`, which skips the entry point, the same data folder.
RUN python3 -m venv /opt/venv \
    && pip install --no-cache-dir --only-binary :all: "/tmp/source${EXTRAS:+[$EXTRAS]}" \
    && rm -r /tmp/source \
    && useradd --uid 1000 --create-home hayakoe \
    && install -d -o hayakoe -g hayakoe /data \
    && ln -s /data /var/lib/hayakoe-wyoming

# Only the Supervisor passes BUILD_ARCH. Its /data and options are root's, so the add-on is root.
ARG BUILD_ARCH=""
ARG ADD_ON_USER=${BUILD_ARCH:+0}
# Both ids are numeric.
# hadolint ignore=DL3066
USER ${ADD_ON_USER:-1000}

VOLUME /data
EXPOSE 10200
HEALTHCHECK --interval=30s --timeout=25s --start-period=2m CMD ["python3", "-S", "-m", "addon.health"]
ENTRYPOINT ["python3", "-m", "addon"]
