/* A region's bins: their manifests at each level of detail, and the buffers that a bake keeps. */
#include "bake/baker.h"
#include "core/base/json_write.h"
#include "core/bin_format/bundle.h"

enum { LEVELS = 8, GRASS_LEVEL_STEP = 3, BATCH_BYTES = 16 << 20 };

/* Buffers that the folder lacks, to be fetched in one request. */
typedef struct batch {
    SPX_ARRAY(const cJSON *) entries;
    double size_bytes;
} batch;

static cli_status store_bundle(cli_baker *baker, const batch *wanted, const spx_buffer *bytes) {
    spx_problem problem = {0};
    spx_bundle bundle;
    if (spx_bundle_open(bytes->data, bytes->size, &bundle, &problem) ||
        bundle.count != wanted->entries.count) {
        return CLI_FAIL(FAILED, "The server did not send the buffers that were asked for. %s",
                        problem.detail);
    }
    for (uint32_t i = 0; i < bundle.count; i++) {
        spx_bundle_entry entry;
        spx_hex hash;
        if (spx_bundle_at(&bundle, i, &entry, &problem)) {
            return CLI_FAIL(FAILED, "A buffer arrived damaged. %s", problem.detail);
        }
        if (!cli_says(wanted->entries.items[i], "hash", spx_hash_hex(entry.hash).text)) {
            return CLI_FAIL(CONFLICT, "A buffer is not the one that its manifest listed, as when "
                                      "the scene is deleted and made again. Bake it again.");
        }
        CLI_TRY(
            cli_folder_put(baker->folder, bytes->data + entry.offset, entry.size, ".bin", &hash));
    }
    return CLI_OK;
}

static cli_status fetch_batch(cli_baker *baker, batch *wanted) {
    static const char *const keys[] = {"x", "z", "set", "lod"};
    if (!wanted->entries.count) {
        return CLI_OK;
    }
    spx_buffer body = {0};
    spx_buffer_add_text(&body, "{\"bins\":[");
    for (size_t i = 0; i < wanted->entries.count; i++) {
        spx_put_object(&body, NULL);
        for (size_t k = 0; k < SPX_COUNT(keys); k++) {
            cli_put(&body, keys[k], cli_at(wanted->entries.items[i], keys[k]));
        }
        spx_end_object(&body);
    }
    spx_buffer_add_text(&body, "]}");
    cli_baker_path path = cli_baker_path_to(baker, "buffers?");
    cli_reply reply;
    cli_status status = cli_fetch(
        baker->call, &(cli_request){"POST", path.text, .body = cli_text_of(&body)}, &reply);
    status = status ? status : store_bundle(baker, wanted, &reply.body);
    cli_reply_free(&reply);
    spx_buffer_free(&body);
    wanted->entries.count = 0;
    wanted->size_bytes = 0;
    return status;
}

static bool is_same_bin(const cJSON *a, const cJSON *b) {
    return a && cli_number(a, "x") == cli_number(b, "x") &&
           cli_number(a, "z") == cli_number(b, "z") && cli_says(a, "set", cli_string(b, "set"));
}

/* `levels` has the bin's entry in each manifest, or NULL. */
static bool has_file(const cJSON *levels[static LEVELS], int lod) {
    if (!levels[lod] || lod == 0) {
        return levels[lod] != NULL;
    }
    return cli_says(levels[0], "set", "grass")
               ? lod % GRASS_LEVEL_STEP == 0
               : cli_number(levels[lod], "count") != cli_number(levels[lod - 1], "count");
}

static void put_bin(const cli_baker *baker, const cJSON *levels[static LEVELS], spx_buffer *out,
                    batch *wanted) {
    static const char *const keys[] = {"x", "z", "set", "bounds"};
    spx_put_object(out, NULL);
    for (size_t k = 0; k < SPX_COUNT(keys); k++) {
        cli_put(out, keys[k], cli_at(levels[0], keys[k]));
    }
    spx_put_array(out, "counts");
    for (int lod = 0; lod < LEVELS; lod++) {
        spx_put_number(out, NULL, cli_number(levels[lod], "count"));
    }
    spx_end_array(out);
    spx_put_array(out, "files");
    for (int lod = 0; lod < LEVELS; lod++) {
        if (!has_file(levels, lod)) {
            continue;
        }
        const char *hash = cli_string(levels[lod], "hash");
        spx_put_object(out, NULL);
        spx_put_integer(out, "lod", lod);
        spx_put_number(out, "bytes", cli_number(levels[lod], "bytes"));
        spx_put_string(out, "hash", hash);
        spx_end_object(out);
        if (!cli_folder_has(baker->folder, hash, ".bin")) {
            cli_need(SPX_PUSH(&wanted->entries, levels[lod]));
            wanted->size_bytes += cli_number(levels[lod], "bytes");
        }
    }
    spx_end_array(out);
    spx_end_object(out);
}

/* Manifests list bins in one order, and a coarser one may leave some out. */
static cli_status put_manifests(cli_baker *baker, const cli_reply manifests[static LEVELS],
                                spx_buffer *out, double bounds[static 6], size_t *count) {
    const cJSON *next[LEVELS];
    for (int lod = 0; lod < LEVELS; lod++) {
        next[lod] = cli_first(cli_at(manifests[lod].json, "bins"));
    }
    batch wanted = {0};
    cli_status status = CLI_OK;
    for (const cJSON *bin; !status && (bin = next[0]); ++*count) {
        const cJSON *levels[LEVELS];
        for (int lod = 0; lod < LEVELS; lod++) {
            levels[lod] = is_same_bin(next[lod], bin) ? next[lod] : NULL;
            next[lod] = levels[lod] ? levels[lod]->next : next[lod];
        }
        for (int i = 0; i < 6; i++) {
            double edge = cli_number(cJSON_GetArrayItem(cli_at(bin, "bounds"), i), NULL);
            bounds[i] = i < 3 ? fmin(bounds[i], edge) : fmax(bounds[i], edge);
        }
        put_bin(baker, levels, out, &wanted);
        status =
            wanted.size_bytes >= BATCH_BYTES || !next[0] ? fetch_batch(baker, &wanted) : CLI_OK;
    }
    spx_free(wanted.entries.items);
    return status;
}

/* Sets *out_is_too_dense, in place of failing, if the server will not grow so much at once. */
static cli_status fetch_manifest(cli_baker *baker, spx_rect rect_m, int lod, cli_reply *out,
                                 bool *out_is_too_dense) {
    char route[32];
    snprintf(route, sizeof route, "bins?lod=%d&", lod);
    cli_baker_path path = cli_baker_path_of(baker, route, rect_m);
    CLI_TRY(cli_http_send(&(cli_request){"GET", .path = path.text}, out));
    if (out_is_too_dense && cli_says(out->json, "code", "limit_exceeded")) {
        *out_is_too_dense = true;
        return CLI_OK;
    }
    if (!cli_at(out->json, "bins")) {
        return cli_refusal(baker->call, out, NULL);
    }
    return cli_baker_check_uid(baker, out->json);
}

cli_status cli_baker_put_bins(cli_baker *baker, spx_rect rect_m, spx_buffer *out,
                              double bounds[static 6], size_t *count) {
    double bin_m = cli_number(baker->index.scene, "bin_size");
    spx_box bins = spx_rect_squares(rect_m, bin_m);
    int32_t middle = bins.z0 + (bins.z1 - bins.z0) / 2;
    cli_reply manifests[LEVELS] = {{0}};
    bool is_too_dense = false;
    cli_status status =
        fetch_manifest(baker, rect_m, 0, manifests, middle > bins.z0 ? &is_too_dense : NULL);
    for (int lod = 1; lod < LEVELS && !status && cli_first(cli_at(manifests->json, "bins"));
         lod++) {
        status = fetch_manifest(baker, rect_m, lod, &manifests[lod], NULL);
    }
    status = status ? status : put_manifests(baker, manifests, out, bounds, count);
    for (int lod = 0; lod < LEVELS; lod++) {
        cli_reply_free(&manifests[lod]);
    }
    if (is_too_dense) {
        spx_rect near = rect_m, far = rect_m;
        near.z1 = far.z0 = middle * bin_m;
        CLI_TRY(cli_baker_put_bins(baker, near, out, bounds, count));
        return cli_baker_put_bins(baker, far, out, bounds, count);
    }
    return status;
}
