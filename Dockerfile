# spinifexd with its editor, and the command line. docs/install.md says how to run it.
FROM debian:12-slim AS build
WORKDIR /src
COPY . .
RUN scripts/run --version \
    && meson install -C build/release --no-rebuild --strip --destdir /staged \
    && scripts/runtime-packages /staged/usr/local/bin/* >/runtime-packages

FROM debian:12-slim
COPY --from=build /runtime-packages /usr/local/share/spinifex/
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates \
        $(cat /usr/local/share/spinifex/runtime-packages) \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /staged/usr/local /usr/local
RUN ldconfig && useradd --uid 7470 spinifex && install -d -o spinifex -g spinifex /data
USER 7470:7470
VOLUME /data
EXPOSE 7470
# A container's port is not on loopback, so the server will not start without tokens.
ENTRYPOINT ["spinifexd", "--listen", "0.0.0.0:7470", "--data", "/data", \
    "--token-file", "/run/secrets/spinifex-tokens"]
