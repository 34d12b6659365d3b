#include "bake/baker.h"

#include <string.h>

#include "core/base/json_write.h"
#include "core/base/limits.h"

enum { OVERVIEW_PX = 512, OVERVIEW_SPANS = 512, REGION_SPANS = 1024 };

cli_baker_path cli_baker_path_to(const cli_baker *baker, const char *route) {
    cli_baker_path path;
    snprintf(path.text, sizeof path.text, "%s%s%srevision=%.0f", baker->scene_path,
             *route == '?' ? "" : "/", route, cli_number(baker->index.scene, "revision"));
    return path;
}

cli_baker_path cli_baker_path_of(const cli_baker *baker, const char *route, spx_rect rect_m) {
    cli_baker_path path = cli_baker_path_to(baker, route);
    size_t used = strlen(path.text);
    snprintf(path.text + used, sizeof path.text - used, "&rect=%.17g,%.17g,%.17g,%.17g", rect_m.x0,
             rect_m.z0, rect_m.x1, rect_m.z1);
    return path;
}

cli_status cli_baker_check_uid(const cli_baker *baker, const cJSON *reply) {
    return cli_says(reply, "uid", cli_string(baker->index.scene, "uid"))
               ? CLI_OK
               : CLI_FAIL(CONFLICT,
                          "The scene was deleted and made again meanwhile. Bake it again.");
}

static cli_status store_reply(cli_baker *baker, const char *path, const char *ending,
                              spx_hex *out) {
    cli_reply reply;
    cli_status status =
        cli_fetch(baker->call, &(cli_request){"GET", path, .is_file = true}, &reply);
    if (!status) {
        status =
            cli_folder_put(baker->folder, cli_text_of(&reply.body), reply.body.size, ending, out);
    }
    cli_reply_free(&reply);
    return status;
}

/* With no line end, which git might convert and so spoil the hash. */
static cli_status store_json(cli_baker *baker, const cJSON *json, spx_hex *out) {
    spx_buffer text = {0};
    cli_put(&text, NULL, json);
    cli_status status = cli_folder_put(baker->folder, cli_text_of(&text), text.size, ".json", out);
    spx_buffer_free(&text);
    return status;
}

static bool is_whole_number(double value) {
    return fabs(value - round(value)) < 1e-6;
}

/* How many spans from `from` to `to` keep the detail of a heightmap that has `samples` from `low`
 * to `high`. Samples that fall between its own would cut its corners, so they are taken closer. */
static double spans_for(double from, double to, double low, double high, double samples) {
    double step = (high - low) / SPX_MAX(samples - 1, 1), spans = (to - from) / step;
    bool is_aligned = is_whole_number(spans) && is_whole_number((from - low) / step);
    return is_aligned ? round(spans) : SPX_MAX(ceil(spans), SPX_MIN(8 * ceil(spans), 512));
}

static cli_status put_terrain(cli_baker *baker, spx_rect rect, double most_spans, spx_buffer *out,
                              bool *out_is_there) {
    double across = 1, down = 1;
    *out_is_there = false;
    CLI_EACH (sheet, cli_at(baker->index.scene, "terrain")) {
        spx_rect s = cli_rect_at(sheet, "rect");
        if (!spx_rect_is_empty(s) && spx_rect_touches(s, rect)) {
            *out_is_there = true;
            across =
                fmax(across, spans_for(rect.x0, rect.x1, s.x0, s.x1, cli_number(sheet, "width")));
            down = fmax(down, spans_for(rect.z0, rect.z1, s.z0, s.z1, cli_number(sheet, "height")));
        }
    }
    if (!*out_is_there) {
        spx_put_string(out, "terrain", NULL);
        return CLI_OK;
    }
    int width = 1 + (int)fmin(across, most_spans), height = 1 + (int)fmin(down, most_spans);
    char route[64];
    spx_hex hash;
    snprintf(route, sizeof route, "terrain?format=r32&width=%d&height=%d&", width, height);
    CLI_TRY(store_reply(baker, cli_baker_path_of(baker, route, rect).text, ".r32", &hash));
    spx_put_object(out, "terrain");
    spx_put_rect(out, "rect", rect);
    spx_put_integer(out, "width", width);
    spx_put_integer(out, "height", height);
    spx_put_string(out, "hash", hash.text);
    spx_end_object(out);
    return CLI_OK;
}

static cli_status put_ground(cli_baker *baker, const char *key, spx_rect rect, double px_per_m,
                             spx_buffer *out) {
    if (px_per_m == 0) {
        spx_put_string(out, key, NULL);
        return CLI_OK;
    }
    /* Pixels are square, so a sliver is widened to one. */
    rect.x1 = SPX_MAX(rect.x1, rect.x0 + 1 / px_per_m);
    char route[64];
    spx_hex hash;
    snprintf(route, sizeof route, "preview.png?view=ground&legend=false&width=%.0f&",
             (rect.x1 - rect.x0) * px_per_m);
    CLI_TRY(store_reply(baker, cli_baker_path_of(baker, route, rect).text, ".png", &hash));
    spx_put_object(out, key);
    spx_put_rect(out, "rect", rect);
    spx_put_string(out, "hash", hash.text);
    spx_end_object(out);
    return CLI_OK;
}

static cli_status put_clearings(cli_baker *baker, spx_rect rect, spx_buffer *out, size_t *count) {
    cli_pages pages = cli_pages_from(cli_baker_path_of(baker, "objects?limit=10000&", rect).text);
    spx_put_array(out, "clearings");
    while (cli_pages_next(baker->call, &pages)) {
        CLI_EACH (object, cli_at(pages.page.json, "objects")) {
            if (!cli_at(object, "species")) {
                cJSON_DeleteItemFromObjectCaseSensitive((cJSON *)object, "origin");
                cli_put(out, NULL, object);
                ++*count;
            }
        }
    }
    spx_end_array(out);
    return cli_pages_end(&pages);
}

/* Writes the region's file into `out`, and its entry in the index unless it is bare. */
static cli_status write_region(cli_baker *baker, int32_t x, int32_t z, spx_buffer *out,
                               spx_buffer *entry) {
    spx_rect rect = spx_rect_clip(
        spx_box_rect((spx_box){x, z, x + 1, z + 1}, baker->index.region_m), baker->index.rect_m);
    double bounds[6] = {INFINITY, INFINITY, INFINITY, -INFINITY, -INFINITY, -INFINITY};
    size_t bins = 0, clearings = 0;
    bool has_terrain;
    spx_hex hash;
    spx_put_object(out, NULL);
    spx_put_integer(out, "x", x);
    spx_put_integer(out, "z", z);
    spx_put_array(out, "bins");
    CLI_TRY(cli_baker_put_bins(baker, rect, out, bounds, &bins));
    spx_end_array(out);
    CLI_TRY(put_clearings(baker, rect, out, &clearings));
    CLI_TRY(put_terrain(baker, rect, REGION_SPANS, out, &has_terrain));
    CLI_TRY(put_ground(baker, "ground", rect, bins ? baker->ground_px_per_m : 0, out));
    spx_end_object(out);
    if (!bins && !clearings && !has_terrain) {
        return CLI_OK;
    }
    CLI_TRY(cli_folder_put(baker->folder, cli_text_of(out), out->size, ".json", &hash));
    spx_put_object(entry, NULL);
    spx_put_integer(entry, "x", x);
    spx_put_integer(entry, "z", z);
    if (bins) {
        spx_put_numbers(entry, "bounds", bounds, 6);
    } else {
        spx_put_string(entry, "bounds", NULL);
    }
    spx_put_string(entry, "hash", hash.text);
    spx_end_object(entry);
    return CLI_OK;
}

static cli_status bake_regions(cli_baker *baker, spx_box box) {
    cli_status status = CLI_OK;
    for (int32_t z = box.z0; z < box.z1 && !status; z++) {
        for (int32_t x = box.x0; x < box.x1 && !status; x++) {
            spx_buffer file = {0}, entry = {0};
            cli_progress("Baking", (double)spx_box_index(box, x, z), (double)spx_box_area(box),
                         false);
            status = write_region(baker, x, z, &file, &entry);
            cli_index_set(&baker->index, x, z, entry.size ? cli_text_of(&entry) : NULL);
            spx_buffer_free(&file);
            spx_buffer_free(&entry);
        }
    }
    return status;
}

/* When the last change of the base wind has eased in, or the first event starts if that is sooner.
 */
static double settled_time_s(const cJSON *wind) {
    static const char *const tracks[] = {"flow", "gusts"};
    double time_s = -INFINITY;
    for (size_t i = 0; i < SPX_COUNT(tracks); i++) {
        CLI_EACH (ease, cli_at(wind, tracks[i])) {
            time_s = fmax(time_s, cli_number(ease, "start") + cli_number(ease, "duration"));
        }
    }
    CLI_EACH (event, cli_at(wind, "events")) {
        time_s = fmin(time_s, cli_number(event, "start"));
    }
    return fmax(time_s, cli_number(wind, "valid_from"));
}

/* A game plays it from `valid_from`, which as served is just before the wind was last set. */
static cli_status store_wind(cli_baker *baker, spx_hex *out) {
    cli_reply reply;
    cli_status status =
        cli_fetch_json(baker->call, cli_format("%s/wind", baker->scene_path), &reply);
    if (!status) {
        cJSON *start = cJSON_GetObjectItemCaseSensitive(reply.json, "valid_from");
        cJSON_SetNumberValue(start, settled_time_s(reply.json));
        status = store_json(baker, reply.json, out);
    }
    cli_reply_free(&reply);
    return status;
}

static cli_status store_scene(cli_baker *baker) {
    spx_hex scene, wind, gusts;
    CLI_TRY(cli_baker_store_looks(baker));
    CLI_TRY(store_json(baker, baker->index.scene, &scene));
    CLI_TRY(store_wind(baker, &wind));
    CLI_TRY(store_reply(baker, "wind/texture.png", ".png", &gusts));
    cli_need(cJSON_AddStringToObject(baker->index.head, "scene", scene.text) &&
             cJSON_AddStringToObject(baker->index.head, "wind", wind.text) &&
             cJSON_AddStringToObject(baker->index.head, "gust_texture", gusts.text));
    return CLI_OK;
}

/* A square metre on the far side of the world, where nothing of the scene shows. */
static spx_rect far_from(spx_rect scene) {
    double x = scene.x0 > 0 ? -SPX_MAX_COORDINATE_M : SPX_MAX_COORDINATE_M - 1;
    return (spx_rect){x, 0, x + 1, 1};
}

static cli_status store_overview(cli_baker *baker) {
    spx_rect rect = baker->index.rect_m;
    double px_per_m = fmin(OVERVIEW_PX / fmax(rect.x1 - rect.x0, rect.z1 - rect.z0), 1);
    spx_buffer text = {0};
    bool has_terrain;
    spx_put_object(&text, NULL);
    cli_status status = put_terrain(baker, rect, OVERVIEW_SPANS, &text, &has_terrain);
    status = status ? status : put_ground(baker, "ground", rect, px_per_m, &text);
    status = status ? status : put_ground(baker, "beyond", far_from(rect), 1, &text);
    spx_end_object(&text);
    const char *json = cli_keep(&text);
    cli_need(status || cJSON_AddItemToObject(baker->index.head, "overview", cJSON_Parse(json)));
    return status;
}

static bool hash_line(void *user, const char *line) {
    uint64_t *hash = user;
    bool is_first = strncmp(line, "{\"spinifex_source\"", 18) == 0; /* again, on a retry */
    *hash = spx_hash_text(is_first ? 0 : *hash, line);
    return true;
}

/* A scene too large to have a source file goes without, and combines only with its own server's. */
static cli_status note_source(cli_baker *baker) {
    uint64_t hash = 0;
    cli_reply reply;
    cli_baker_path path = cli_baker_path_to(baker, "source?");
    cli_request request = {"GET", path.text, .on_line = hash_line, .user = &hash};
    cli_status status = cli_http_send(&request, &reply);
    if (!status && reply.status == 200) {
        cli_need(cJSON_AddStringToObject(baker->index.head, "source", spx_hash_hex(hash).text));
    } else if (!status && !cli_says(reply.json, "code", "limit_exceeded")) {
        status = cli_refusal(baker->call, &reply, NULL);
    }
    cli_reply_free(&reply);
    return status;
}

static cli_status bake_scene(cli_baker *baker, spx_rect rect_m) {
    cli_index *index = &baker->index;
    rect_m = spx_rect_clip(rect_m, index->rect_m);
    if (spx_rect_is_empty(rect_m)) {
        return CLI_FAIL(REFUSED, "--rect takes in none of the scene, which is %s.",
                        cli_list(index->scene, "rect").text);
    }
    spx_box box = spx_rect_squares(rect_m, index->region_m);
    CLI_TRY(store_scene(baker));
    CLI_TRY(store_overview(baker));
    CLI_TRY(spx_box_area(box) < spx_box_area(index->regions) ? note_source(baker) : CLI_OK);
    if (cli_index_would_gain(index, baker->folder, box)) {
        CLI_TRY(cli_index_add(index, baker->folder, "this bake",
                              "Bake the whole scene, or this rect into a folder of its own."));
    }
    return bake_regions(baker, box);
}

/* Images do not say which scene they are of, so it is asked once more after the last. */
static cli_status check_scene_is_same(const cli_baker *baker) {
    cli_reply reply;
    cli_status status = cli_fetch_json(baker->call, cli_baker_path_to(baker, "?").text, &reply);
    status = status ? status : cli_baker_check_uid(baker, reply.json);
    cli_reply_free(&reply);
    return status;
}

cli_status cli_baker_bake(cli_baker *baker, spx_rect rect_m) {
    const char *path = baker->scene_path, *revision = cli_get(baker->call, "--revision");
    cli_reply reply;
    cli_status status = cli_fetch_json(
        baker->call, revision ? cli_with_parameter(path, "revision", revision) : path, &reply);
    status = status ? status : cli_index_start(cJSON_Duplicate(reply.json, true), &baker->index);
    cli_reply_free(&reply);
    status = status ? status : bake_scene(baker, rect_m);
    return status ? status : check_scene_is_same(baker);
}
