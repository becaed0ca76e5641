ARG BASE=python:3.13-slim

FROM ${BASE} AS build
WORKDIR /source
# The image needs no pip of its own.
RUN python -m venv --without-pip /opt/thalweg
COPY . .
RUN python -m pip --python /opt/thalweg/bin/python install --no-cache-dir -c constraints.txt .
# Reading one formula leaves the parser's table beside the bytecode, where a read-only container could not put it.
RUN /opt/thalweg/bin/thalweg run "x^2" --start 1 -m newton

FROM ${BASE}
COPY --from=build /opt/thalweg /opt/thalweg
ENV PATH=/opt/thalweg/bin:$PATH PORT=8000 PYTHONDONTWRITEBYTECODE=1
USER 10001:10001
EXPOSE 8000
HEALTHCHECK --interval=30s --timeout=5s --start-period=15s \
    CMD ["python", "-c", "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['PORT'])); c.request('GET', '/health'); assert c.getresponse().status == 200"]
CMD ["thalweg", "serve", "--host", "0.0.0.0", "--no-open"]
