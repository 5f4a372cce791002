FROM python:3.11-slim AS build
# Leave out the reading of answer cards, scans and photos, which takes about 400 MB: --build-arg EXTRAS=""
ARG EXTRAS="[scan]"
COPY . /source
RUN python -m venv /opt/teachdesk \
    && /opt/teachdesk/bin/pip install --no-cache-dir -c /source/constraints.txt "/source$EXTRAS"

FROM python:3.11-slim
# Binary .doc papers need LibreOffice, and Chinese labels in WMF figures a system font:
#   --build-arg PACKAGES="libreoffice-writer libreoffice-draw fonts-noto-cjk"
ARG PACKAGES=""
RUN if [ -n "$PACKAGES" ]; then \
        apt-get update && apt-get install -y --no-install-recommends $PACKAGES && rm -rf /var/lib/apt/lists/*; \
    fi \
    && useradd --create-home --uid 10001 teachdesk \
    && install -d -o teachdesk /data
COPY --from=build /opt/teachdesk /opt/teachdesk
ENV PATH=/opt/teachdesk/bin:$PATH TEACHDESK_HOME=/data PYTHONUNBUFFERED=1
USER teachdesk
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=60s \
    CMD ["python", "-c", "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8000/health', timeout=10)"]
# Nobody reaches a container over its loopback, so the first start makes an admin and logs the token, once.
CMD ["sh", "-c", "teachdesk user add admin --role admin --if-first && exec teachdesk serve --host 0.0.0.0"]
