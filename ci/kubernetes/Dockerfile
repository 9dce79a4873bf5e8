# From the repository's root: docker build -f ci/kubernetes/Dockerfile -t lockstep .
FROM rust:1.100-bookworm AS build
WORKDIR /source
COPY . .
RUN ci/setup 22 && cargo build --release --locked

FROM debian:bookworm-slim
# Debian removes superseded builds from its archive, so a pinned one would stop installing.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends llvm-16 llvm-22 spirv-tools \
    && rm -rf /var/lib/apt/lists/*
# The binary looks for Z3 in ../lib.
COPY --from=build /source/target/release/lockstep /usr/local/bin/
COPY --from=build /source/.deps/z3/libz3.so* /usr/local/lib/
USER 65532
ENTRYPOINT ["lockstep"]
