# The upgrade-runner's image: podman build --tag registry.example.com/upgrade-runner:0.1.0 .
ARG BUILDER=rust:1-bookworm
ARG BASE=debian:bookworm-slim

FROM ${BUILDER} AS build
WORKDIR /source
COPY Cargo.toml Cargo.lock README.md ./
COPY services services
COPY environments/production environments/production
COPY src src
RUN cargo install --locked --path . --features runner --bin upgrade-runner --root /built

FROM ${BASE}
COPY --from=build /built/bin/upgrade-runner /usr/local/bin/
USER 42424:42424
ENTRYPOINT ["/usr/local/bin/upgrade-runner"]
