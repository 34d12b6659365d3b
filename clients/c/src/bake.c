/* A bake, as proto/bake.md lays it out. Only the regions in sight, and a few more, are in memory.
 */
#include <float.h>
#include <stdio.h>

#include "camera.h"
#include "region.h"
#include "state.h"
#include "view.h"

enum {
    BAKE_VERSION = 1,
    MAX_REGIONS = 1 << 21,
    MAX_LOADED_BINS = 1 << 19, /* of the regions in sight: about 80 MB */
    SPARE_REGIONS = 128,    /* kept out of sight, so that looking round does not read them again */
    SPARE_FAR_LISTS = 4096, /* likewise */
};

struct spx_bake_t {
    spx_files files;
    uint32_t bin_size_m, region_size_m;
    bool has_far_bins;
    spx_height_range heights; /* if it has */
    spx_file_path scene_path, wind_path;
    spx_region *regions; /* those that have bins */
    size_t region_count;
    spx_match match;          /* it has species once it has been given a state */
    const spx_bytes *applied; /* what spx_bake_read last gave, if the match changed that */
};

static void check_version(const spx_json *index) {
    spx_json_choice(spx_json_need(index, "format"), "spinifex-bake", 0);
    spx_json at = spx_json_need(index, "version");
    int version = (int)spx_json_integer(at, 1, INT32_MAX, BAKE_VERSION);
    if (version != BAKE_VERSION) {
        spx_json_fail(at, SPX_ERR_NEWER_FORMAT,
                      "The bake has version %d, and this library knows version %d. Upgrade it.",
                      version, BAKE_VERSION);
    }
}

static void read_far(const spx_json *index, spx_bake_t *bake) {
    spx_json far = spx_json_at(index, "far");
    bake->has_far_bins = spx_json_present(far);
    if (bake->has_far_bins) {
        double heights_m[2] = {0};
        spx_json_object(far, NULL);
        spx_json_integer(spx_json_need(&far, "bin_size"), SPX_FAR_BIN_M, SPX_FAR_BIN_M, 0);
        spx_json_numbers(spx_json_need(&far, "heights"), 2, -FLT_MAX, FLT_MAX, heights_m);
        bake->heights = (spx_height_range){heights_m[0], heights_m[1]};
        bake->region_size_m =
            (uint32_t)spx_json_integer(spx_json_need(index, "region_size"), SPX_FAR_BIN_M, 4096, 0);
    }
}

static void read_index(const spx_json *index, spx_bake_t *bake) {
    check_version(index);
    read_far(index, bake);
    bake->bin_size_m = (uint32_t)spx_json_integer(spx_json_need(index, "bin_size"), 8, 64, 0);
    bake->scene_path = spx_file_path_of(spx_document_hash(spx_json_need(index, "scene")), "json");
    bake->wind_path = spx_file_path_of(spx_document_hash(spx_json_need(index, "wind")), "json");
    spx_json regions = spx_json_need(index, "regions");
    bake->regions = spx_alloc(spx_json_array(regions, 0, MAX_REGIONS), sizeof *bake->regions);
    if (!bake->regions) {
        spx_no_memory(index->problem);
        return;
    }
    SPX_JSON_EACH (entry, &regions) {
        bake->region_count +=
            spx_region_read(&entry, bake->has_far_bins, &bake->regions[bake->region_count]);
    }
}

static spx_result_t open_bake(spx_bake_t *bake, const spx_bake_def_t *def) {
    const void *text;
    size_t size;
    SPX_PASS(spx_files_open(&bake->files, def));
    SPX_PASS(spx_files_read(&bake->files, SPX_BAKE_INDEX, &text, &size));
    spx_problem problem = {0};
    spx_json index;
    if (!spx_document_parse(text, size, &index, &problem)) {
        read_index(&index, bake);
    }
    spx_json_free(&index);
    return spx_refuse_problem(SPX_ERROR_DATA, SPX_BAKE_INDEX, &problem);
}

spx_result_t spx_bake_create(const spx_bake_def_t *def, spx_bake_t **out) {
    SPX_REQUIRE(out);
    *out = spx_alloc(1, sizeof **out);
    spx_result_t result = *out ? open_bake(*out, def) : spx_refuse_memory();
    if (result != SPX_SUCCESS) {
        spx_bake_destroy(*out);
        *out = NULL;
    }
    return result;
}

void spx_bake_destroy(spx_bake_t *bake) {
    if (!bake) {
        return;
    }
    for (size_t i = 0; i < bake->region_count; i++) {
        spx_bin_list_unload(&bake->regions[i].lists[SPX_NEAR_LIST]);
        spx_bin_list_unload(&bake->regions[i].lists[SPX_FAR_LIST]);
    }
    spx_free(bake->regions);
    spx_match_assign(&bake->match, (spx_match){0});
    spx_release(bake->applied);
    spx_files_close(&bake->files);
    spx_free(bake);
}

spx_result_t spx_bake_get_info(const spx_bake_t *bake, spx_bake_info_t *out) {
    SPX_REQUIRE(bake);
    spx_bake_info_t info = {0, bake->bin_size_m, bake->scene_path.text, bake->wind_path.text};
    return spx_struct_give(out, &info, sizeof info);
}

spx_result_t spx_bake_read(spx_bake_t *bake, const char *path, const void **out_data,
                           size_t *out_size) {
    SPX_REQUIRE(bake);
    SPX_REQUIRE(path);
    SPX_REQUIRE(out_data);
    SPX_REQUIRE(out_size);
    SPX_PASS(spx_files_read(&bake->files, path, out_data, out_size));
    if (spx_bin_open(*out_data, *out_size, &(spx_bin){0}, &(spx_problem){0})) {
        return SPX_SUCCESS; /* it is another kind of file */
    }
    spx_release(bake->applied);
    SPX_PASS(spx_match_apply_to_bytes(bake->match, *out_data, *out_size, &bake->applied));
    if (bake->applied) {
        *out_data = bake->applied->data;
        *out_size = bake->applied->size;
    }
    return SPX_SUCCESS;
}

spx_result_t spx_bake_set_state(spx_bake_t *bake, const spx_state_t *state) {
    SPX_REQUIRE(bake);
    if (!bake->match.species) {
        const void *json;
        size_t size;
        SPX_PASS(spx_files_read(&bake->files, bake->scene_path.text, &json, &size));
        SPX_PASS(spx_species_table_parse(json, size, &bake->match.species));
    }
    spx_match_assign(&bake->match, (spx_match){state ? state->now : NULL, bake->match.species});
    return SPX_SUCCESS;
}

static void mark_in_sight(const spx_bake_t *bake, const spx_culling *culling, spx_region *region) {
    const spx_bounds *b = &region->bounds;
    bool sees[SPX_SET_COUNT];
    for (int set = 0; set < SPX_SET_COUNT; set++) {
        sees[set] = (culling->sets >> set & 1) && spx_culling_takes_in(culling, (spx_set)set, *b);
    }
    spx_rect square = spx_box_rect(spx_box_of_square(region->x, region->z, 0), bake->region_size_m);
    region->lists[SPX_NEAR_LIST].is_in_sight =
        (sees[SPX_SET_PLANTS] || sees[SPX_SET_GRASS]) &&
        spx_far_lod(culling, bake->heights, square) < SPX_FIRST_FAR_LOD;
    region->lists[SPX_FAR_LIST].is_in_sight =
        sees[SPX_SET_PLANTS] && culling->has_far_bins && region->has_far_bins;
}

/* Loads the lists in sight, and counts their bins. It goes on past a file that cannot be read, so
 * that a caller who fetches files hears of all that it lacks. */
static spx_result_t load_lists(spx_bake_t *bake, const spx_culling *culling, size_t *out_bins) {
    size_t spare[SPX_REGION_LISTS] = {0};
    for (spx_region *r = bake->regions; r < bake->regions + bake->region_count; r++) {
        mark_in_sight(bake, culling, r);
        for (int i = 0; i < SPX_REGION_LISTS; i++) {
            spare[i] += r->lists[i].bins && !r->lists[i].is_in_sight;
        }
    }
    *out_bins = 0;
    spx_result_t result = SPX_SUCCESS;
    for (size_t i = 0; i < bake->region_count * SPX_REGION_LISTS; i++) {
        spx_bin_list *list = &bake->regions[i / SPX_REGION_LISTS].lists[i % SPX_REGION_LISTS];
        if (list->is_in_sight) {
            spx_result_t loaded = spx_bin_list_load(list, bake->bin_size_m, &bake->files);
            if (loaded == SPX_ERROR_SYSTEM) {
                result = loaded;
            } else {
                SPX_PASS(loaded);
            }
            *out_bins += list->count;
        } else if (spare[i % SPX_REGION_LISTS] > (list->is_far ? SPARE_FAR_LISTS : SPARE_REGIONS)) {
            spx_bin_list_unload(list);
        }
        if (*out_bins > MAX_LOADED_BINS) {
            return spx_refuse(SPX_ERROR_ARGUMENT,
                              "The regions in sight have over %d bins. Lower the camera's far "
                              "plane, 'ortho_height_m' or 'plants_distance_m'.",
                              MAX_LOADED_BINS);
        }
    }
    return result;
}

/* Whether it is of the kind, and for a far bin of the level, that the camera wants there. */
static bool is_due(const spx_bake_t *bake, const spx_culling *culling, const spx_bin_header *bin) {
    spx_rect rect = spx_box_rect(spx_box_of_square(bin->x, bin->z, 0), bin->size_m);
    uint32_t far_lod = spx_far_lod(culling, bake->heights, rect);
    return bin->set == SPX_SET_FAR ? bin->lod == far_lod
                                   : (culling->sets >> bin->set & 1) && far_lod < SPX_FIRST_FAR_LOD;
}

static size_t list_bins(const spx_bake_t *bake, const spx_culling *culling,
                        spx_cull_candidate *out) {
    size_t count = 0;
    for (size_t i = 0; i < bake->region_count * SPX_REGION_LISTS; i++) {
        const spx_bin_list *list = &bake->regions[i / SPX_REGION_LISTS].lists[i % SPX_REGION_LISTS];
        for (size_t k = 0; k < list->count && list->is_in_sight; k++) {
            const spx_baked_bin *bin = &list->bins[k];
            if (is_due(bake, culling, &bin->header)) {
                out[count++] = (spx_cull_candidate){.bin = &bin->header, .counts = bin->counts};
            }
        }
    }
    return count;
}

static spx_want want_of(const spx_cull_candidate *candidate) {
    const spx_baked_bin *bin = (const spx_baked_bin *)candidate->bin;
    const spx_bin_header *header = &bin->header;
    spx_want want = {.place = spx_place_of(header->x, header->z, header->set, header->size_m),
                     .lod = candidate->lod,
                     .count = bin->counts[candidate->lod],
                     .hash = bin->hashes[candidate->lod]};
    memcpy(want.bounds_m, bin->header.bounds, sizeof want.bounds_m);
    snprintf(want.path, sizeof want.path, "%s", spx_file_path_of(want.hash, "bin").text);
    return want;
}

spx_result_t spx_bake_cull(spx_bake_t *bake, const spx_camera_t *camera, spx_view_t *view) {
    SPX_REQUIRE(bake);
    SPX_REQUIRE(view);
    spx_checked_camera checked;
    size_t count;
    SPX_PASS(spx_camera_check(camera, &checked));
    checked.culling.has_far_bins &= bake->has_far_bins;
    SPX_PASS(load_lists(bake, &checked.culling, &count));
    spx_cull_candidate *candidates = spx_alloc(count, sizeof *candidates);
    if (!candidates) {
        return spx_refuse_memory();
    }
    bool is_over_budget;
    count = list_bins(bake, &checked.culling, candidates);
    count = spx_culling_choose(&checked.culling, candidates, count, &is_over_budget);
    spx_want *wants = spx_alloc(count, sizeof *wants);
    for (size_t i = 0; i < count && wants; i++) {
        wants[i] = want_of(&candidates[i]);
    }
    spx_free(candidates);
    SPX_PASS(wants ? spx_view_want(view, wants, count, is_over_budget) : spx_refuse_memory());
    if (bake->match.species) {
        spx_view_set_match(view, bake->match);
    }
    return SPX_SUCCESS;
}
