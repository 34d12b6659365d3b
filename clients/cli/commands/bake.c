/* bake and combine. */
#include "assets/bakes/baker.h"
#include "assets/bakes/world_provider.h"
#include "bake/folder.h"
#include "bake/server_provider.h"
#include "core/base/json_write.h"
#include "local_scene.h"
#include "parse.h"

enum { MOST_GROUND_PX_PER_M = 8 };

static void report(const cli_call *call, const cli_folder *folder, const spx_bake_index *index) {
    double covered = (double)spx_bake_index_covered(index),
           all = (double)spx_box_area(index->regions);
    if (!cli_has(call, "--json")) {
        const char *what = call->is_offline
                               ? "its bake"
                               : cli_format("revision %.0f", cli_number(index->scene, "revision"));
        cli_tell("%s: %s is in %s, %s%s in %s", cli_string(index->scene, "name"), what,
                 folder->path,
                 covered < all ? cli_format("%s of ", cli_count(covered, "").text) : "",
                 cli_count(all, "region").text, cli_count((double)folder->files, "file").text);
        cli_tell("Wrote %s (%s), and removed %s.", cli_count((double)folder->written, "file").text,
                 cli_size((double)folder->written_bytes).text,
                 cli_count((double)folder->removed, "").text);
        return;
    }
    spx_buffer out = {0};
    spx_put_object(&out, NULL);
    spx_put_string(&out, "scene", cli_string(index->scene, "name"));
    spx_put_string(&out, "uid", cli_string(index->scene, "uid"));
    spx_put_number(&out, "revision", cli_number(index->scene, "revision"));
    spx_put_number(&out, "regions", covered);
    spx_put_bool(&out, "complete", covered == all);
    spx_put_integer(&out, "files", (int64_t)folder->files);
    spx_put_integer(&out, "written", (int64_t)folder->written);
    spx_put_integer(&out, "written_bytes", (int64_t)folder->written_bytes);
    spx_put_integer(&out, "removed", (int64_t)folder->removed);
    spx_end_object(&out);
    cli_print_document(cli_keep(&out));
}

/* A slip in a script's loop would otherwise leave one level where several were meant, unseen. */
static cli_status publish(cli_folder *folder, const spx_bake_index *index, const char *text) {
    const char *old_hash = cli_string(folder->index, "scene");
    cJSON *old = NULL;
    if (cli_folder_has(folder, old_hash, ".json")) {
        CLI_TRY(cli_folder_get_json(folder, old_hash, &old));
    }
    cli_status status = cli_folder_publish(folder, text);
    if (!status && old && !cli_says(old, "name", cli_string(index->scene, "name"))) {
        cli_warn("This has replaced the bake of '%s' in %s. A folder holds one scene.",
                 cli_string(old, "name"), folder->path);
    }
    cJSON_Delete(old);
    return status;
}

static const char *text_of(const spx_bake_index *index) {
    spx_buffer text = {0};
    spx_bake_index_write(index, &text);
    return cli_keep(&text);
}

/* Takes on the regions of the folder's bake, as spx_bake_index_add does. */
static cli_status add_folder(const cli_call *call, spx_bake_index *index, const cli_folder *folder,
                             const char *ours, const char *mend) {
    cJSON *scene;
    CLI_TRY(cli_folder_get_json(folder, cli_string(folder->index, "scene"), &scene));
    spx_problem problem = {0};
    spx_err err = spx_bake_index_add(index, &(spx_bake_part){folder->path, folder->index, scene},
                                     ours, mend, &problem);
    cJSON_Delete(scene);
    return err ? cli_refuse_problem(call, &problem, NULL) : CLI_OK;
}

/* One run of `bake`. */
typedef struct baking {
    const cli_call *call;
    cli_folder folder;
    spx_bake_index index;
    cli_bake_failure failure;
} baking;

static bool has_file(void *user, const char *hash, const char *ending) {
    const baking *b = user;
    return cli_folder_has(&b->folder, hash, ending);
}

static spx_err put_file(void *user, const void *data, size_t size, const char *ending,
                        spx_hex *out_hash, spx_problem *problem) {
    baking *b = user;
    return cli_bake_err_of(&b->failure, cli_folder_put(&b->folder, data, size, ending, out_hash),
                           problem);
}

static cli_status status_of(const baking *b, spx_err err) {
    return cli_bake_status_of(b->call, &b->failure, err);
}

/* The regions that --rect overlaps. */
static cli_status choose_regions(const baking *b, spx_box *out) {
    double n[4] = {-INFINITY, -INFINITY, INFINITY, INFINITY};
    if (cli_has(b->call, "--rect")) {
        cli_read_numbers(cli_get(b->call, "--rect"), n, 4);
    }
    spx_rect rect_m = spx_rect_clip((spx_rect){n[0], n[1], n[2], n[3]}, b->index.rect_m);
    if (spx_rect_is_empty(rect_m)) {
        return CLI_FAIL(REFUSED, "--rect takes in none of the scene, which is %s.",
                        cli_list(b->index.scene, "rect").text);
    }
    *out = spx_rect_squares(rect_m, b->index.region_m);
    return CLI_OK;
}

/* Fills the index with those regions, and with any others that the folder holds. */
static cli_status write_files(baking *b, spx_bake_provider provider) {
    spx_baker baker = {provider,
                       {b, has_file, put_file},
                       &b->index,
                       cli_get_number(b->call, "--ground", 0),
                       &b->failure.problem};
    cJSON *scene = NULL;
    spx_err err = provider.get_scene(provider.user, &scene, baker.problem);
    if (err) {
        cJSON_Delete(scene);
    }
    CLI_TRY(status_of(b, err ? err : spx_bake_index_start(scene, &b->index, baker.problem)));
    spx_box box;
    CLI_TRY(choose_regions(b, &box));
    CLI_TRY(cli_check_missing_models(b->call, b->index.scene));
    bool is_partial = spx_box_area(box) < spx_box_area(b->index.regions);
    CLI_TRY(status_of(b, spx_baker_write_head(&baker, is_partial)));
    if (spx_bake_index_would_gain(&b->index, b->folder.index, box)) {
        CLI_TRY(add_folder(b->call, &b->index, &b->folder, "this bake",
                           "Bake the whole scene, or this rect into a folder of its own."));
    }
    for (int32_t z = box.z0; z < box.z1; z++) {
        for (int32_t x = box.x0; x < box.x1; x++) {
            cli_progress("Baking", (double)spx_box_index(box, x, z), (double)spx_box_area(box),
                         false);
            CLI_TRY(status_of(b, spx_baker_write_region(&baker, x, z)));
        }
    }
    return CLI_OK;
}

/* `server` is NULL for a source file. */
static cli_status bake_into_folder(baking *b, spx_bake_provider provider,
                                   const cli_server_provider *server) {
    cli_status status = cli_folder_open(cli_get(b->call, "FOLDER"), true, &b->folder);
    status = status ? status : write_files(b, provider);
    /* Images do not say which scene they are of, so it is asked once more after the last. */
    status = status || !server ? status : cli_server_provider_check(server);
    status = status ? status : publish(&b->folder, &b->index, text_of(&b->index));
    if (!status) {
        report(b->call, &b->folder, &b->index);
    }
    spx_bake_index_free(&b->index);
    cli_folder_close(&b->folder);
    return status;
}

static cli_status bake_from_server(baking *b) {
    cli_server_provider server = {b->call, .failure = &b->failure};
    /* So that a slip of the name, or a server that is down, leaves no empty folder. */
    CLI_TRY(cli_server_provider_check(&server));
    return bake_into_folder(b, cli_server_provider_of(&server), &server);
}

static cli_status bake_from_file(baking *b) {
    cli_local_scene scene;
    cli_status status = cli_local_scene_open(b->call, &scene);
    if (!status) {
        spx_world_provider_def def = {scene.name.text, scene.world, scene.wind, scene.models};
        status = bake_into_folder(b, spx_world_provider(&def), NULL);
    }
    cli_local_scene_close(&scene);
    return status;
}

static cli_status bake(cli_call *call) {
    if (cli_get_number(call, "--ground", 0) > MOST_GROUND_PX_PER_M) {
        return cli_misuse(call, "--ground takes at most %d.", MOST_GROUND_PX_PER_M);
    }
    baking b = {.call = call};
    return call->is_offline ? bake_from_file(&b) : bake_from_server(&b);
}

static cli_status write_combined(const cli_call *call, const spx_bake_index *index,
                                 const cli_folder *parts, size_t count) {
    size_t missing = spx_box_area(index->regions) - spx_bake_index_covered(index);
    if (missing && !cli_has(call, "--partial")) {
        return CLI_FAIL(REFUSED, "The parts leave out %s of the scene. Add the rest, or --partial.",
                        cli_count((double)missing, "region").text);
    }
    const char *text = text_of(index);
    cli_folder folder;
    cli_status status = cli_folder_open(cli_get(call, "FOLDER"), true, &folder);
    status = status ? status : cli_folder_gather(&folder, text, parts, count);
    status = status ? status : publish(&folder, index, text);
    if (!status) {
        report(call, &folder, index);
    }
    cli_folder_close(&folder);
    return status;
}

static cli_status combine_parts(const cli_call *call, const cli_folder *parts, size_t count) {
    const cli_folder *last = &parts[count - 1];
    cJSON *scene;
    CLI_TRY(cli_folder_get_json(last, cli_string(last->index, "scene"), &scene));
    spx_problem problem = {0};
    spx_bake_index index;
    cli_status status = spx_bake_index_start_from(&(spx_bake_part){last->path, last->index, scene},
                                                  &index, &problem)
                            ? cli_refuse_problem(call, &problem, NULL)
                            : CLI_OK;
    cJSON_Delete(scene);
    for (size_t i = 0; i < count && !status; i++) {
        status = add_folder(call, &index, &parts[i], last->path,
                            "Bake them again from one revision or source file.");
    }
    status = status ? status : write_combined(call, &index, parts, count);
    spx_bake_index_free(&index);
    return status;
}

static cli_status combine(cli_call *call) {
    cli_folder *parts = spx_alloc(call->values.count, sizeof *parts);
    cli_need(parts);
    size_t count = 0;
    cli_status status = CLI_OK;
    CLI_EACH_VALUE (part, call, "PART") {
        status = status ? status : cli_folder_open(part->text, false, &parts[count++]);
    }
    status = status ? status : combine_parts(call, parts, count);
    while (count) {
        cli_folder_close(&parts[--count]);
    }
    spx_free(parts);
    return status;
}

/* clang-format off */
const cli_command cli_bake_commands[] = {
    {"bake", "Write a scene as static files, for a game with no server",
     "The folder gets the scene's buffers, species table, models, terrain, ground, wind and gust "
     "texture, all of one revision, even while others edit. It is refused if a model that a "
     "species names is missing. A second bake writes only what changed, and removes the files "
     "of a bake that are no longer needed. If it is interrupted, the old bake stays whole.\n"
     "A bake of a rect adds to what the folder holds of the same revision. To spread a world over "
     "machines, bake each rect into a folder of its own, and combine those.",
     "spinifex bake station assets/station\n"
     "spinifex bake station.jsonl from-file --stand-ins\n"
     "spinifex bake station west --rect -256,-256,0,256\n"
     "spinifex bake station east --rect 0,-256,256,256",
     CLI_OPTIONS(CLI_SCENE_OR_SOURCE,
        CLI_ARGUMENT("FOLDER", CLI_PATH, NULL, "Where to write. It is made if need be."),
        CLI_RECT(NULL, "Only the regions that this overlaps. They are 256 m wide, or 512 m in a scene over 32 km."),
        CLI_OPTION("--ground", "PIXELS", CLI_COUNT, NULL,
            "Pixels a metre in the ground's texture, up to 8. With 0 there is only a coarse overview.", .fallback = "2"),
        CLI_MODELS, CLI_STAND_INS, CLI_REVISION),
     .run = bake},

    {"combine", "Join bakes of separate rects into one",
     "The result is the same as one bake of the whole, and replaces the bake that the folder had. "
     "The parts must be of one revision of one scene, or of copies of it made from one source file. "
     "It needs no server.",
     "spinifex combine assets/station west east",
     CLI_OPTIONS(
        CLI_ARGUMENT("FOLDER", CLI_PATH, NULL, "Where to write. It may be one of the parts."),
        CLI_ARGUMENT("PART", CLI_PATH, NULL, "The folders of the bakes.", .is_repeated = true),
        CLI_OPTION("--partial", NULL, CLI_FLAG, NULL, "Allow parts that leave some of the scene out.")),
     .effect = CLI_LOCAL, .run = combine},
    {0},
};
/* clang-format on */
