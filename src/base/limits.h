/* Every limit on what users may ask, defined once. GET /v1/health lists them by wire name, and a
 * problem that reports one names it the same way. */
#ifndef SPX_BASE_LIMITS_H
#define SPX_BASE_LIMITS_H

/* X(name, wire name, value) */
#define SPX_LIMIT_MAP(X)                                           \
    X(COORDINATE_M, "coordinate", 131072)                          \
    X(SCENE_SIDE_M, "scene_side", 65536)                           \
    X(HEIGHT_M, "height", 100000)                                  \
    X(LAYERS, "layers", 32)                                        \
    X(SPECIES, "species", 128)                                     \
    X(VARIANTS, "variants", 16)                                    \
    X(PLANTS_PER_HECTARE, "plants_per_hectare", 200000)            \
    X(GRASS_PER_HECTARE, "grass_per_hectare", 2000000)             \
    X(ROOT_WRITES_PER_HECTARE, "root_writes_per_hectare", 5000000) \
    X(RADIUS_M, "radius", 32)                                      \
    X(REACH_M, "reach", 192)                                       \
    X(OBJECTS, "objects", 1000000)                                 \
    X(POINTS, "points", 10000)                                     \
    X(BRUSH_RADIUS_M, "brush_radius", 4096)                        \
    X(OPERATIONS, "operations", 10000)                             \
    X(UNDO_DEPTH, "undo_depth", 10000)                             \
    X(PAINT_CELLS, "paint_cells", 1 << 28)                         \
    X(TERRAIN_SHEETS, "terrain_sheets", 256)                       \
    X(JSON_BYTES, "json_bytes", 16 << 20)                          \
    X(JSON_DEPTH, "json_depth", 64)                                \
    X(HEAD_BYTES, "head_bytes", 16 << 10)                          \
    X(HEADERS, "headers", 128)                                     \
    X(IMAGE_SIDE, "image_side", 16385)                             \
    X(IMAGE_BYTES, "image_bytes", 1280 << 20)                      \
    X(MODEL_BYTES, "model_bytes", 64 << 20)                        \
    X(MODEL_VERTICES, "model_vertices", 1 << 22)                   \
    X(SOURCE_LINES, "source_lines", 1 << 23)                       \
    X(PREVIEW_SIDE, "preview_side", 4096)                          \
    X(PREVIEW_INSTANCES, "preview_instances", 50000000)            \
    X(PREVIEW_OVERDRAW, "preview_overdraw", 500000000)             \
    X(MANIFEST_BINS, "manifest_bins", 16384)                       \
    X(MANIFEST_INSTANCES, "manifest_instances", 50000000)          \
    X(BUFFERS_BYTES, "buffers_bytes", 256 << 20)                   \
    X(REGENERATE_INSTANCES, "regenerate_instances", 2000000000)    \
    X(EXPORT_INSTANCES, "export_instances", 50000000)              \
    X(EXPORT_MODEL_BYTES, "export_model_bytes", 1 << 30)           \
    X(EXPORTS, "exports", 8)                                       \
    X(SEARCH_INSTANCES, "search_instances", 5000000)               \
    X(PAGE_ITEMS, "page_items", 100000)                            \
    X(WIND_EVENTS, "wind_events", 64)                              \
    X(WIND_SAMPLES, "wind_samples", 10000)                         \
    X(ROOMS, "rooms", 10000)                                       \
    X(ROOM_TTL_S, "room_ttl_seconds", 366 * 86400)                 \
    X(POLL_S, "poll_seconds", 300)                                 \
    X(CLIENT_MESSAGE_BYTES, "client_message_bytes", 4096)          \
    X(CONNECTIONS, "connections", 10000)                           \
    X(READER_BACKLOG_BYTES, "reader_backlog_bytes", 1 << 20)       \
    X(READER_STALL_S, "reader_stall_seconds", 30)

enum {
#define X(name, wire_name, value) SPX_MAX_##name = (value),
    SPX_LIMIT_MAP(X)
#undef X
};

#endif
