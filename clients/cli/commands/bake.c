/* bake and combine. */
#include "bake/baker.h"
#include "core/base/json_write.h"
#include "parse.h"

enum { MOST_GROUND_PX_PER_M = 8 };

static void report(const cli_call *call, const cli_folder *folder, const cli_index *index) {
    double covered = (double)cli_index_covered(index), all = (double)spx_box_area(index->regions);
    if (!cli_has(call, "--json")) {
        cli_tell("%s: revision %.0f is in %s, %s%s in %s", cli_string(index->scene, "name"),
                 cli_number(index->scene, "revision"), folder->path,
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
static cli_status publish(cli_folder *folder, const cli_index *index, const char *text) {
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

/* So that a slip of the name, or a server that is down, leaves no empty folder. */
static cli_status check_scene_is_there(const cli_baker *baker) {
    cli_reply reply;
    cli_status status = cli_fetch_json(baker->call, baker->scene_path, &reply);
    cli_reply_free(&reply);
    return status;
}

static cli_status bake(cli_call *call) {
    double n[4] = {-INFINITY, -INFINITY, INFINITY, INFINITY};
    if (cli_has(call, "--rect")) {
        cli_read_numbers(cli_get(call, "--rect"), n, 4);
    }
    cli_folder folder;
    cli_baker baker = {call, cli_format("scenes/%s", cli_get(call, "SCENE")), &folder,
                       .ground_px_per_m = cli_get_number(call, "--ground", 0)};
    if (baker.ground_px_per_m > MOST_GROUND_PX_PER_M) {
        return cli_misuse(call, "--ground takes at most %d.", MOST_GROUND_PX_PER_M);
    }
    CLI_TRY(check_scene_is_there(&baker));
    cli_status status = cli_folder_open(cli_get(call, "FOLDER"), true, &folder);
    status = status ? status : cli_baker_bake(&baker, (spx_rect){n[0], n[1], n[2], n[3]});
    status = status ? status : publish(&folder, &baker.index, cli_index_text(&baker.index));
    if (!status) {
        report(call, &folder, &baker.index);
    }
    cli_index_free(&baker.index);
    cli_folder_close(&folder);
    return status;
}

static cli_status write_combined(const cli_call *call, const cli_index *index,
                                 const cli_folder *parts, size_t count) {
    size_t missing = spx_box_area(index->regions) - cli_index_covered(index);
    if (missing && !cli_has(call, "--partial")) {
        return CLI_FAIL(REFUSED, "The parts leave out %s of the scene. Add the rest, or --partial.",
                        cli_count((double)missing, "region").text);
    }
    const char *text = cli_index_text(index);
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
    cli_index index;
    cli_status status = cli_index_start_from(last, &index);
    for (size_t i = 0; i < count && !status; i++) {
        status = cli_index_add(&index, &parts[i], last->path, "Bake them again from one revision.");
    }
    status = status ? status : write_combined(call, &index, parts, count);
    cli_index_free(&index);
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
     "texture, all of one revision, even while others edit. It is refused if a species names a "
     "model that the library lacks. A second bake writes only what changed, and removes the files "
     "of a bake that are no longer needed. If it is interrupted, the old bake stays whole.\n"
     "A bake of a rect adds to what the folder holds of the same revision. To spread a world over "
     "machines, bake each rect into a folder of its own, and combine those.",
     "spinifex bake station assets/station\n"
     "spinifex bake station west --rect -256,-256,0,256\n"
     "spinifex bake station east --rect 0,-256,256,256",
     CLI_OPTIONS(CLI_SCENE,
        CLI_ARGUMENT("FOLDER", CLI_PATH, NULL, "Where to write. It is made if need be."),
        CLI_RECT(NULL, "Only the regions that this overlaps. They are 256 m wide, or 512 m in a scene over 32 km."),
        CLI_OPTION("--ground", "PIXELS", CLI_COUNT, NULL,
            "Pixels a metre in the ground's texture, up to 8. With 0 there is only a coarse overview.", .fallback = "2"),
        CLI_OPTION("--stand-ins", NULL, CLI_FLAG, NULL, "Use a stand-in for each model that the library lacks."),
        CLI_REVISION),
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
