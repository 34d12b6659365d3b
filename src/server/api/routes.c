#include "server/api/routes.h"

#include <assert.h>
#include <string.h>

#include "platform/libuv.h"
#include "server/handlers/library/handlers.h"
#include "server/handlers/plants/handlers.h"
#include "server/handlers/scenes/handlers.h"
#include "server/handlers/status/handlers.h"
#include "server/handlers/wind/handlers.h"

#define S "/v1/scenes/{scene}"
#define CHANGE "author group dry_run if_revision"
#define IMAGE "rect min max format width height endian flip engine"
#define OBJECT_FILE "format origin prune decimal columns species width coordinates geo_origin exact"
#define EXPORT "rect set species solid engine up handed units origin"

/* clang-format off */
#define READS(thread, query)        SPX_ROLE_READ, thread, SPX_NO_BODY, query
#define ASKS(query)                 SPX_ROLE_READ, SPX_READS, SPX_JSON_BODY, query
#define EDITS(body)                 SPX_ROLE_EDIT, SPX_EDITS, body, CHANGE
#define EDITS_SLOWLY(body, query)   SPX_ROLE_EDIT, SPX_BULK_EDITS, body, query
#define WIND_EDIT(body, query)          SPX_ROLE_WIND, SPX_WINDS, body, query
#define BY_NAME                     true
#define OPEN                        false

const spx_route spx_routes[] = {
    {"GET",    "/",                                 spx_get_editor,      SPX_ROLE_ANYONE, SPX_LOOP, SPX_NO_BODY, "", BY_NAME},
    {"GET",    "/web/{file}",                       spx_get_editor_file, SPX_ROLE_ANYONE, SPX_LOOP, SPX_NO_BODY, "", BY_NAME},
    {"GET",    "/v1/health",                        spx_get_health,      SPX_ROLE_ANYONE, SPX_LOOP, SPX_NO_BODY, "", BY_NAME},
    {"GET",    "/v1/openapi.json",                  spx_get_openapi,     SPX_ROLE_ANYONE, SPX_LOOP, SPX_NO_BODY, "", BY_NAME},
    {"GET",    "/v1/access",                        spx_get_access,      READS(SPX_LOOP, ""), BY_NAME},
    {"GET",    "/metrics",                          spx_get_metrics,     READS(SPX_LOOP, ""), BY_NAME},

    {"GET",    "/v1/biome.schema.json",             spx_get_biome_schema, READS(SPX_LOOP, ""), BY_NAME},
    {"POST",   "/v1/plot",                          spx_post_plot,       SPX_ROLE_READ, SPX_BULK_READS, SPX_JSON_BODY, "", BY_NAME},
    {"GET",    "/v1/biomes",                        spx_get_biomes,      READS(SPX_READS, ""), BY_NAME},
    {"GET",    "/v1/biomes/{biome}",                spx_get_biome,       READS(SPX_READS, ""), BY_NAME},
    {"PUT",    "/v1/biomes/{biome}",                spx_set_biome,       EDITS_SLOWLY(SPX_JSON_BODY, "author dry_run"), BY_NAME},
    {"DELETE", "/v1/biomes/{biome}",                spx_delete_biome,    SPX_ROLE_EDIT, SPX_EDITS, SPX_NO_BODY, "author dry_run", BY_NAME},
    {"GET",    "/v1/biomes/{biome}/versions",       spx_get_biome_versions, READS(SPX_READS, "limit page"), BY_NAME},
    {"GET",    "/v1/biomes/{biome}/versions/{version}", spx_get_biome_version, READS(SPX_READS, ""), BY_NAME},
    {"POST",   "/v1/biomes/{biome}/versions/{version}/restore", spx_restore_biome, EDITS_SLOWLY(SPX_JSON_BODY, "author dry_run"), BY_NAME},

    {"GET",    "/v1/models",                        spx_get_models,      READS(SPX_READS, "limit page uses"), BY_NAME},
    {"GET",    "/v1/models/{model}",                spx_get_model,       READS(SPX_READS, ""), BY_NAME},
    {"PUT",    "/v1/models/{model}",                spx_set_model,       EDITS_SLOWLY(SPX_MODEL_BODY, "author dry_run wind paint plot"), BY_NAME},
    {"DELETE", "/v1/models/{model}",                spx_delete_model,    EDITS_SLOWLY(SPX_NO_BODY, "author dry_run force"), BY_NAME},
    {"GET",    "/v1/models/{model}/plot",           spx_get_model_plot,  READS(SPX_BULK_READS, "version"), BY_NAME},
    {"GET",    "/v1/models/{model}/thumbnail.png",  spx_get_model_thumbnail, READS(SPX_BULK_READS, "version"), BY_NAME},
    {"GET",    "/v1/models/{model}/versions",       spx_get_model_versions, READS(SPX_READS, "limit page"), BY_NAME},
    {"GET",    "/v1/models/{model}/versions/{version}", spx_get_model_version, READS(SPX_READS, ""), BY_NAME},
    {"POST",   "/v1/models/{model}/versions/{version}/restore", spx_restore_model, EDITS_SLOWLY(SPX_JSON_BODY, "author dry_run"), BY_NAME},

    {"GET",    "/v1/scenes",                        spx_get_scenes,      READS(SPX_READS, ""), BY_NAME},
    {"GET",    S,                                   spx_get_scene,       READS(SPX_READS, "revision"), OPEN},
    {"PUT",    S,                                   spx_create_scene,    EDITS(SPX_JSON_BODY), BY_NAME},
    {"PATCH",  S,                                   spx_patch_scene,     EDITS(SPX_JSON_BODY), OPEN},
    {"DELETE", S,                                   spx_delete_scene,    SPX_ROLE_EDIT, SPX_EDITS, SPX_NO_BODY, CHANGE " forever", BY_NAME},

    {"GET",    "/v1/trash",                         spx_get_trash,       READS(SPX_READS, ""), BY_NAME},
    {"DELETE", "/v1/trash/{uid}",                   spx_delete_trashed,  SPX_ROLE_EDIT, SPX_EDITS, SPX_NO_BODY, "author dry_run", BY_NAME},
    {"POST",   "/v1/trash/{uid}/restore",           spx_restore_trashed, SPX_ROLE_EDIT, SPX_EDITS, SPX_JSON_BODY, "author dry_run", BY_NAME},

    {"PUT",    S "/layers/{layer}",                 spx_set_layer,       EDITS(SPX_JSON_BODY), OPEN},
    {"DELETE", S "/layers/{layer}",                 spx_delete_layer,    SPX_ROLE_EDIT, SPX_EDITS, SPX_NO_BODY, CHANGE " with_grass", OPEN},
    {"GET",    S "/layers/{layer}/biome",           spx_get_layer_biome, READS(SPX_READS, "revision"), OPEN},
    {"GET",    S "/layers/{layer}/density",         spx_get_density,     READS(SPX_BULK_READS, IMAGE " revision"), OPEN},
    {"PUT",    S "/layers/{layer}/density",         spx_set_density,     EDITS_SLOWLY(SPX_FILE_BODY, IMAGE " channel voids " CHANGE), OPEN},
    {"GET",    S "/terrain",                        spx_get_terrain,     READS(SPX_BULK_READS, IMAGE " revision"), OPEN},
    {"PUT",    S "/terrain",                        spx_set_terrain,     EDITS_SLOWLY(SPX_FILE_BODY, IMAGE " channel voids " CHANGE), OPEN},
    {"DELETE", S "/terrain",                        spx_delete_terrain,  EDITS(SPX_NO_BODY), OPEN},
    {"GET",    S "/heightmaps",                     spx_get_heightmaps,  READS(SPX_READS, "rect revision"), OPEN},
    {"PUT",    S "/heightmaps/{heightmap}",         spx_set_terrain,     EDITS_SLOWLY(SPX_FILE_BODY, IMAGE " channel voids " CHANGE), OPEN},
    {"DELETE", S "/heightmaps/{heightmap}",         spx_delete_heightmap, EDITS(SPX_NO_BODY), OPEN},
    {"GET",    S "/source",                         spx_get_source,      READS(SPX_BULK_READS, "revision"), OPEN},
    {"PUT",    S "/source",                         spx_set_source,      EDITS_SLOWLY(SPX_FILE_BODY, CHANGE " replace"), BY_NAME},
    {"POST",   S "/paint",                          spx_post_paint,      EDITS(SPX_JSON_BODY), OPEN},

    {"GET",    S "/objects",                        spx_get_objects,     READS(SPX_READS, "rect origin limit page revision"), OPEN},
    {"POST",   S "/objects",                        spx_post_objects,    EDITS_SLOWLY(SPX_FILE_BODY, OBJECT_FILE " " CHANGE), OPEN},
    {"PATCH",  S "/objects",                        spx_patch_objects,   EDITS(SPX_JSON_BODY), OPEN},
    {"GET",    S "/objects/{id}",                   spx_get_object,      READS(SPX_LOOP, "revision"), OPEN},
    {"PUT",    S "/objects/{id}",                   spx_set_object,      EDITS(SPX_JSON_BODY), OPEN},
    {"PATCH",  S "/objects/{id}",                   spx_patch_object,    EDITS(SPX_JSON_BODY), OPEN},
    {"DELETE", S "/objects/{id}",                   spx_delete_object,   EDITS(SPX_NO_BODY), OPEN},
    {"GET",    S "/instances",                      spx_get_instances,   READS(SPX_READS, "rect near radius set species solid limit page revision"), OPEN},
    {"DELETE", S "/instances/{instance}",           spx_delete_instance, EDITS(SPX_NO_BODY), OPEN},
    {"POST",   S "/instances/{instance}/pin",       spx_post_pin,        EDITS(SPX_JSON_BODY), OPEN},
    {"POST",   S "/instances/{instance}/restore",   spx_post_restore,    EDITS(SPX_JSON_BODY), OPEN},

    {"GET",    S "/history",                        spx_get_history,     READS(SPX_READS, "author limit page revision"), OPEN},
    {"POST",   S "/undo",                           spx_post_undo,       EDITS(SPX_JSON_BODY), OPEN},
    {"POST",   S "/redo",                           spx_post_redo,       EDITS(SPX_JSON_BODY), OPEN},
    {"POST",   S "/regenerate",                     spx_post_regenerate, EDITS_SLOWLY(SPX_JSON_BODY, CHANGE), OPEN},

    {"GET",    S "/bins",                           spx_get_manifest,    READS(SPX_READS, "rect set lod format revision"), OPEN},
    {"POST",   S "/visible",                        spx_post_visible,    ASKS("rect revision"), OPEN},
    {"GET",    S "/bins/{x}/{z}/{set}",             spx_get_bin,         READS(SPX_LOOP, "lod format revision"), OPEN},
    {"GET",    S "/bins/{x}/{z}/{set}/{lod}/{hash}", spx_get_hashed_bin, READS(SPX_LOOP, "format revision"), OPEN},
    {"POST",   S "/buffers",                        spx_post_buffers,    ASKS("revision"), OPEN},
    {"POST",   S "/query",                          spx_post_query,      SPX_ROLE_READ, SPX_READS, SPX_JSON_BODY, "revision room", OPEN},
    {"GET",    S "/explain",                        spx_get_explain,     READS(SPX_READS, "at revision"), OPEN},
    {"GET",    S "/pack",                           spx_get_pack,        READS(SPX_BULK_READS, "stand_ins revision"), OPEN},
    {"GET",    S "/export.glb",                     spx_get_export,      READS(SPX_READS, EXPORT " wind_colors stand_ins instancing revision"), OPEN},
    {"GET",    S "/export.usda",                    spx_get_export,      READS(SPX_READS, EXPORT " wind_colors stand_ins revision"), OPEN},
    {"GET",    S "/export.csv",                     spx_get_export,      READS(SPX_READS, EXPORT " revision"), OPEN},
    {"GET",    S "/species/{layer}/{species}/{variant}.glb", spx_get_look, READS(SPX_READS, "revision lod"), OPEN},
    {"GET",    S "/preview.png",                    spx_get_preview,     READS(SPX_BULK_READS, "rect view layer width set legend revision"), OPEN},

    {"GET",    "/v1/wind/texture.png",              spx_get_gust_texture, READS(SPX_READS, ""), BY_NAME},
    {"GET",    S "/wind",                           spx_get_wind,        READS(SPX_LOOP, "room after timeout"), OPEN},
    {"PUT",    S "/wind",                           spx_set_wind,        WIND_EDIT(SPX_JSON_BODY, "room " CHANGE), OPEN},
    {"POST",   S "/wind/events",                    spx_post_event,      WIND_EDIT(SPX_JSON_BODY, "room " CHANGE), OPEN},
    {"DELETE", S "/wind/events/{id}",               spx_delete_event,    WIND_EDIT(SPX_NO_BODY, "room " CHANGE), OPEN},
    {"POST",   S "/wind/sample",                    spx_post_sample,     SPX_ROLE_READ, SPX_READS, SPX_JSON_BODY, "room", OPEN},
    {"GET",    S "/rooms",                          spx_get_rooms,       READS(SPX_READS, "limit page"), OPEN},
    {"PUT",    S "/rooms/{room}",                   spx_set_room,        WIND_EDIT(SPX_JSON_BODY, CHANGE), OPEN},
    {"DELETE", S "/rooms/{room}",                   spx_delete_room,     WIND_EDIT(SPX_NO_BODY, CHANGE), OPEN},
    {"GET",    S "/state",                          spx_get_state,       READS(SPX_READS, "room check"), OPEN},
    {"PATCH",  S "/state",                          spx_patch_state,     WIND_EDIT(SPX_JSON_BODY, "room " CHANGE), OPEN},
    {"PUT",    S "/state",                          spx_set_state,       WIND_EDIT(SPX_JSON_BODY, "room " CHANGE), OPEN},
    {"GET",    S "/time",                           spx_get_time,        READS(SPX_LOOP, "room"), OPEN},
    {"GET",    S "/stream",                         spx_get_stream,      READS(SPX_LOOP, "room topics after access_token"), OPEN},
};
/* clang-format on */

const size_t spx_route_count = SPX_COUNT(spx_routes);

/* The paths, split once, since every request is held to most of them. */
static struct {
    const char *parts[12];
    size_t count;
} splits[SPX_COUNT(spx_routes)];

static void split_paths(void) {
    for (size_t i = 0; i < spx_route_count; i++) {
        for (const char *at = spx_routes[i].path; (at = strchr(at, '/')) && *++at;) {
            assert(splits[i].count < SPX_COUNT(splits[i].parts));
            splits[i].parts[splits[i].count++] = at;
        }
    }
}

/* How many of the URL's segments the path agrees with, from the first. *out_rest is what is left of
 * the path. */
static size_t agreement(const char *path, const spx_url *url, const char **out_rest) {
    size_t count = 0;
    for (; *path && path[1] && count < url->segment_count; count++) {
        const char *segment = url->segments[count];
        size_t length = strcspn(path + 1, "/");
        if (path[1] == '{' ? !*segment
                           : strncmp(path + 1, segment, length) != 0 || segment[length]) {
            break;
        }
        path += 1 + length;
    }
    *out_rest = strcmp(path, "/") == 0 ? "" : path; /* the root has no segments */
    return count;
}

static bool has_path(const spx_route *route, const spx_url *url) {
    const char *rest;
    return agreement(route->path, url, &rest) == url->segment_count && !*rest;
}

bool spx_route_list_methods(spx_call *call, const char *header) {
    size_t count = 0;
    for (const spx_route *route = spx_routes; route < spx_routes + spx_route_count; route++) {
        if (has_path(route, &call->url)) {
            spx_buffer_printf(&call->headers, "%s%s %s%s", count ? "" : header, count ? "," : ":",
                              route->method, strcmp(route->method, "GET") == 0 ? ", HEAD" : "");
            count++;
        }
    }
    if (count) {
        SPX_CALL_HEADER(call, ", OPTIONS");
    }
    return count > 0;
}

/* Suggests another word for the first segment that no route agrees with. */
static spx_hint path_hint(const spx_url *url) {
    const char *rest;
    size_t most = 0;
    for (size_t i = 0; i < spx_route_count; i++) {
        size_t count = agreement(spx_routes[i].path, url, &rest);
        most = SPX_MAX(most, count);
    }
    spx_guess guess = {.wrong = most < url->segment_count ? url->segments[most] : ""};
    for (size_t i = 0; i < spx_route_count && *guess.wrong; i++) {
        if (agreement(spx_routes[i].path, url, &rest) == most && *rest && rest[1] != '{') {
            spx_name word = spx_name_of(rest + 1);
            word.text[strcspn(word.text, "/")] = '\0';
            spx_guess_offer(&guess, word.text);
        }
    }
    return guess.distance <= 3 ? spx_guess_hint(&guess) : (spx_hint){""};
}

spx_err spx_route_find(spx_call *call, const char *method) {
    const char *wanted = strcmp(method, "HEAD") == 0 ? "GET" : method;
    static uv_once_t once = UV_ONCE_INIT;
    uv_once(&once, split_paths);
    for (size_t i = 0; i < spx_route_count; i++) {
        const spx_route *route = &spx_routes[i];
        if (splits[i].count == call->url.segment_count && strcmp(route->method, wanted) == 0 &&
            has_path(route, &call->url)) {
            call->route = route;
            call->route_parts = splits[i].parts;
            return SPX_OK;
        }
    }
    if (spx_route_list_methods(call, "Allow")) {
        return SPX_FAIL(
            &call->problem, METHOD_NOT_ALLOWED,
            "This route does not take %s. Use a method from the Allow header (with curl, -X).",
            method);
    }
    return SPX_FAIL(&call->problem, NOT_FOUND,
                    "There is no route %.200s.%s GET /v1/openapi.json lists them.",
                    spx_exchange_request(call->exchange)->path, path_hint(&call->url).text);
}

spx_err spx_route_check(spx_call *call) {
    static const char *const named[] = {"scene",   "layer", "biome", "model",
                                        "species", "room",  "id",    "heightmap"};
    for (size_t i = 0; i < SPX_COUNT(named); i++) {
        const char *name = spx_call_param(call, named[i]);
        if (name && !spx_name_is_valid(name)) {
            return SPX_FAIL(&call->problem, INVALID_NAME,
                            "'%.80s' is not a name. Use " SPX_NAME_RULE ".", name);
        }
    }
    for (size_t i = 0; i < call->url.parameter_count; i++) {
        const char *name = call->url.parameters[i].name;
        if (spx_words_find(call->route->query, name) < 0) {
            return SPX_FAIL(&call->problem, UNKNOWN_PARAMETER, "Unknown query parameter '%.64s'.%s",
                            name, spx_words_hint(call->route->query, name).text);
        }
    }
    return SPX_OK;
}
