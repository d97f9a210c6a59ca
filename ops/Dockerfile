# Build from the repository's root: docker build -f ops/Dockerfile .
FROM python:3.11-slim-bookworm AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/deedbook && /opt/deedbook/bin/pip install --no-cache-dir -c constraints.txt .

FROM python:3.11-slim-bookworm
COPY --from=build /opt/deedbook /opt/deedbook
# A new volume takes its owner from the folder that it covers.
RUN useradd --create-home --uid 10001 deedbook && install -d -o deedbook -g deedbook -m 700 /data /artifacts
USER deedbook
WORKDIR /home/deedbook
ARG DEEDBOOK_LANGUAGE=en
ENV PATH=/opt/deedbook/bin:$PATH PYTHONUNBUFFERED=1 DEEDBOOK_DATA=/data DEEDBOOK_LANGUAGE=$DEEDBOOK_LANGUAGE
RUN deedbook models pull
VOLUME /data
EXPOSE 8400
CMD ["deedbook", "serve", "--host", "0.0.0.0"]
