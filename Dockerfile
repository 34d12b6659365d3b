# spinifexd with its editor, and the command line. docs/install.md says how to run it.
FROM debian:12-slim AS build
WORKDIR /src
COPY . .
RUN scripts/run --version && meson install -C build/release --no-rebuild --strip --destdir /staged

FROM debian:12-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates libcjson1 libcurl4 libnettle8 \
        libopenexr-3-1-30 libspng0 libsqlite3-0 libuv1 libwslay1 libxxhash0 libzstd1 \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /staged/usr/local /usr/local
RUN ldconfig && useradd --uid 7470 spinifex && install -d -o spinifex -g spinifex /data
USER 7470:7470
VOLUME /data
EXPOSE 7470
# A container's port is not on loopback, so the server will not start without tokens.
ENTRYPOINT ["spinifexd", "--listen", "0.0.0.0:7470", "--data", "/data", \
    "--token-file", "/run/secrets/spinifex-tokens"]
