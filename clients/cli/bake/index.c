#include "bake/index.h"

#include <string.h>

#include "core/base/json_write.h"

enum { REGION_M = 256, WIDE_SCENE_M = 32768 };

cli_status cli_index_start(cJSON *scene, cli_index *out) {
    spx_rect rect = cli_rect_at(scene, "rect");
    double side_m = SPX_MAX(rect.x1 - rect.x0, rect.z1 - rect.z0);
    *out = (cli_index){scene, cJSON_CreateObject(), rect,
                       .region_m = side_m > WIDE_SCENE_M ? 2 * REGION_M : REGION_M};
    if (spx_rect_is_empty(rect) || cli_number(scene, "bin_size") < 1) {
        return CLI_FAIL(FAILED, "The scene's description has no 'rect' or no 'bin_size'.");
    }
    out->regions = spx_rect_squares(rect, out->region_m);
    out->plots = spx_alloc(spx_box_area(out->regions), sizeof *out->plots);
    cli_need(out->head && out->plots);
    return CLI_OK;
}

cli_status cli_index_start_from(const cli_folder *folder, cli_index *out) {
    cJSON *scene;
    *out = (cli_index){0};
    CLI_TRY(cli_folder_get_json(folder, cli_string(folder->index, "scene"), &scene));
    CLI_TRY(cli_index_start(scene, out));
    static const char *const keys[] = {"scene", "wind", "gust_texture", "overview", "source"};
    for (size_t i = 0; i < SPX_COUNT(keys); i++) {
        const cJSON *member = cli_at(folder->index, keys[i]);
        cli_need(!member ||
                 cJSON_AddItemToObject(out->head, keys[i], cJSON_Duplicate(member, true)));
    }
    return CLI_OK;
}

void cli_index_free(cli_index *index) {
    for (size_t i = 0; index->plots && i < spx_box_area(index->regions); i++) {
        spx_free(index->plots[i].entry);
    }
    spx_free(index->plots);
    cJSON_Delete(index->head);
    cJSON_Delete(index->scene);
    *index = (cli_index){0};
}

void cli_index_set(cli_index *index, int32_t x, int32_t z, const char *entry) {
    if (spx_box_has(index->regions, x, z)) {
        cli_plot *plot = &index->plots[spx_box_index(index->regions, x, z)];
        spx_free(plot->entry);
        *plot = (cli_plot){true, entry ? spx_duplicate(entry) : NULL};
        cli_need(plot->entry || !entry);
    }
}

static spx_box regions_of(const cli_index *index, const cJSON *cover) {
    return spx_box_clip(spx_rect_squares(cli_rect_at(cover, NULL), index->region_m),
                        index->regions);
}

bool cli_index_would_gain(const cli_index *index, const cli_folder *folder, spx_box box) {
    CLI_EACH (cover, cli_at(folder->index, "covers")) {
        spx_box theirs = regions_of(index, cover);
        if (spx_box_area(theirs) > spx_box_area(spx_box_clip(theirs, box))) {
            return true;
        }
    }
    return false;
}

static bool agree(const cJSON *a, const cJSON *b, const char *key) {
    return cJSON_Compare(cli_at(a, key), cli_at(b, key), true);
}

/* Copies of a scene on two servers have other uids, and are known by their source. */
static cli_status check_same(const cli_index *index, const cli_folder *folder, const cJSON *scene,
                             const char *ours, const char *mend) {
    bool is_one_scene = agree(scene, index->scene, "uid");
    bool is_same = (is_one_scene && agree(scene, index->scene, "revision")) ||
                   agree(folder->index, index->head, "source");
    if (!is_same) {
        return CLI_FAIL(CONFLICT,
                        "%s is of '%s' at revision %.0f, but %s is of %s'%s' at revision "
                        "%.0f. %s",
                        folder->path, cli_string(scene, "name"), cli_number(scene, "revision"),
                        ours, is_one_scene ? "" : "another scene, ",
                        cli_string(index->scene, "name"), cli_number(index->scene, "revision"),
                        mend);
    }
    if (!agree(scene, index->scene, "species") ||
        cli_number(folder->index, "region_size") != index->region_m) {
        return CLI_FAIL(CONFLICT, "%s and %s differ in their models or their region size. %s",
                        folder->path, ours, mend);
    }
    return CLI_OK;
}

static int32_t coordinate_at(const cJSON *region, const char *key) {
    return (int32_t)spx_clamp(cli_number(region, key), INT32_MIN, INT32_MAX);
}

cli_status cli_index_add(cli_index *index, const cli_folder *folder, const char *ours,
                         const char *mend) {
    cJSON *scene;
    CLI_TRY(cli_folder_get_json(folder, cli_string(folder->index, "scene"), &scene));
    cli_status status = check_same(index, folder, scene, ours, mend);
    cJSON_Delete(scene);
    CLI_TRY(status);
    CLI_EACH (cover, cli_at(folder->index, "covers")) {
        spx_box box = regions_of(index, cover);
        for (int32_t z = box.z0; z < box.z1; z++) {
            for (int32_t x = box.x0; x < box.x1; x++) {
                cli_index_set(index, x, z, NULL);
            }
        }
    }
    CLI_EACH (region, cli_at(folder->index, "regions")) {
        spx_buffer entry = {0};
        cli_put(&entry, NULL, region);
        cli_index_set(index, coordinate_at(region, "x"), coordinate_at(region, "z"),
                      cli_text_of(&entry));
        spx_buffer_free(&entry);
    }
    return CLI_OK;
}

size_t cli_index_covered(const cli_index *index) {
    size_t count = 0;
    for (size_t i = 0; i < spx_box_area(index->regions); i++) {
        count += index->plots[i].is_covered;
    }
    return count;
}

static bool is_covered(const cli_index *index, int32_t x, int32_t z) {
    return spx_box_has(index->regions, x, z) &&
           index->plots[spx_box_index(index->regions, x, z)].is_covered;
}

/* Where the covered run that starts at (x, z) ends; x itself if none starts there. */
static int32_t run_end(const cli_index *index, int32_t x, int32_t z) {
    int32_t end = x;
    while (!is_covered(index, x - 1, z) && is_covered(index, end, z)) {
        end++;
    }
    return end;
}

/* A rect for each run of a row, grown over the rows below that have the same run. */
static void put_covers(spx_buffer *out, const cli_index *index) {
    spx_put_array(out, "covers");
    for (int32_t z = index->regions.z0; z < index->regions.z1; z++) {
        for (int32_t x = index->regions.x0; x < index->regions.x1; x++) {
            spx_box box = {x, z, run_end(index, x, z), z + 1};
            if (box.x1 > x && run_end(index, x, z - 1) != box.x1) {
                while (run_end(index, x, box.z1) == box.x1) {
                    box.z1++;
                }
                spx_put_rect(out, NULL, spx_box_rect(box, index->region_m));
            }
        }
    }
    spx_end_array(out);
}

const char *cli_index_text(const cli_index *index) {
    spx_buffer out = {0};
    bool is_whole = cli_index_covered(index) == spx_box_area(index->regions);
    spx_put_object(&out, NULL);
    spx_put_string(&out, "format", CLI_BAKE_FORMAT);
    spx_put_integer(&out, "version", CLI_BAKE_VERSION);
    cli_put(&out, "bin_size", cli_at(index->scene, "bin_size"));
    spx_put_number(&out, "region_size", index->region_m);
    CLI_EACH (member, index->head) {
        if (!is_whole || strcmp(member->string, "source") != 0) {
            cli_put(&out, member->string, member);
        }
    }
    put_covers(&out, index);
    spx_put_array(&out, "regions");
    for (size_t i = 0; i < spx_box_area(index->regions); i++) {
        if (index->plots[i].entry) {
            spx_put_raw(&out, NULL, index->plots[i].entry);
        }
    }
    spx_buffer_add_text(&out, "]}\n");
    return cli_keep(&out);
}
