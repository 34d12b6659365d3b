#include "fuzz_scene.h"

#include <stdio.h>

#include "core/ecology/calibrate.h"
#include "core/ecology/pack_bins.h"
#include "core/scene/import_density.h"
#include "core/scene/import_heightmap.h"
#include "core/scene/paint.h"
#include "core/scene/settings.h"

/* ---- Tiles ---- */

struct stored_tile {
    spx_tile_key key;
    const spx_tile *tile;
};

static const spx_tile *find_tile(const fuzz_scene *s, spx_tile_key key) {
    for (size_t i = 0; i < s->stored.count; i++) {
        if (spx_digest_equal(s->stored.items[i].key, key)) {
            return s->stored.items[i].tile;
        }
    }
    return NULL;
}

static spx_err get_tile(void *user, spx_tile_key key, const spx_tile **out, spx_problem *problem) {
    (void)problem;
    *out = spx_retain(find_tile(user, key));
    expect(*out, "a tile is wanted that was never stored");
    return SPX_OK;
}

static spx_err put_tile(void *user, spx_tile_key key, const spx_tile *tile, spx_problem *problem) {
    (void)problem;
    fuzz_scene *s = user;
    if (!find_tile(s, key)) {
        expect(SPX_PUSH(&s->stored, (struct stored_tile){key, spx_retain(tile)}), "out of memory");
    }
    return SPX_OK;
}

/* ---- Biomes ---- */

static const char SCRUB[] =
    "{\"patches\":{\"size\":8,\"stretch\":2},\"species\":["
    "{\"id\":\"tree\",\"stratum\":\"canopy\",\"per_hectare\":300,\"spacing\":1,\"roots\":1,"
    "\"solid\":true,\"gathers\":[{\"species\":\"twig\",\"count\":[0,2],\"radius\":1}]},"
    "{\"id\":\"twig\",\"stratum\":\"debris\",\"per_hectare\":300,\"align\":1,\"patchiness\":0.5},"
    "{\"id\":\"blade\",\"stratum\":\"grass\",\"per_hectare\":3000}]}";

static spx_err find_biome(void *user, const char *name, spx_json at, const spx_biome **out) {
    const fuzz_scene *s = user;
    if (strcmp(name, "scrub") == 0) {
        return spx_biome_parse(SCRUB, sizeof SCRUB - 1, out, at.problem);
    }
    *out = spx_retain(s->guest);
    return *out || !at.node ? SPX_OK : SPX_JSON_FAIL(at, UNKNOWN_BIOME, "No biome '%s'.", name);
}

static spx_err calibrate(void *user, const spx_generator *generator, const spx_biome *biome,
                         const spx_calibration **out, spx_problem *problem) {
    if (((const fuzz_scene *)user)->calibrates) {
        return spx_calibrate(generator, biome, NULL, out, problem);
    }
    spx_calibration *made =
        spx_shared_new(sizeof *made + biome->species_count * sizeof(spx_curve), NULL);
    expect(made, "out of memory");
    for (size_t i = 0; i < biome->species_count && !biome->species[i].is_kept; i++) {
        float per_m2 = (float)(biome->species[i].per_hectare / SPX_M2_PER_HECTARE);
        made->curves[made->count++] = (spx_curve){per_m2, {1, 1, 1, 1, 1, 1}, per_m2, 0};
    }
    *out = made;
    return SPX_OK;
}

/* ---- Edits ---- */

void fuzz_scene_open(fuzz_scene *s) {
    *s = (fuzz_scene){.provider = {s, find_biome, .calibrate = calibrate},
                      .tiles = {s, get_tile, put_tile}};
}

void fuzz_scene_close(fuzz_scene *s) {
    spx_release(s->scene);
    for (size_t i = 0; i < s->stored.count; i++) {
        spx_release(s->stored.items[i].tile);
    }
    spx_free(s->stored.items);
}

spx_edit fuzz_scene_begin(fuzz_scene *s, spx_problem *problem) {
    spx_edit edit;
    spx_edit_def def = {s->scene, &s->tiles, &s->provider, .problem = problem};
    expect_ok(spx_edit_begin(&edit, &def), problem);
    return edit;
}

bool fuzz_scene_finish(fuzz_scene *s, spx_edit *edit, spx_err err) {
    spx_rect dirty = {0};
    bool is_made = fuzz_accepts(err ? err : spx_edit_finish(edit, &dirty), edit->problem);
    fuzz_expect_finite("the dirty rect", (float[]){dirty.x0, dirty.z0, dirty.x1, dirty.z1}, 4);
    spx_release(is_made ? s->scene : edit->draft);
    s->scene = is_made ? edit->draft : s->scene;
    spx_buffer_free(&edit->reply);
    return is_made;
}

static bool apply(fuzz_scene *s, spx_err (*change)(spx_edit *, spx_json), const char *text) {
    spx_problem problem = {0};
    spx_json body;
    expect_ok(spx_json_parse(text, strlen(text), &body, &problem), &problem);
    spx_edit edit = fuzz_scene_begin(s, &problem);
    bool is_made = fuzz_scene_finish(s, &edit, change(&edit, body));
    spx_json_free(&body);
    return is_made;
}

static spx_err raise_hill(spx_edit *edit, spx_json unused) {
    (void)unused;
    static const float heights_m[] = {0, 1, 3, 2, 9, 4, -1, 2, 2};
    spx_raster hill = {heights_m, 3, 3, .rect = edit->before->land.rect};
    return spx_edit_import_terrain(edit, &hill, 0);
}

bool fuzz_scene_plant(fuzz_scene *s, const char *biome) {
    char body[128];
    snprintf(body, sizeof body, "{\"biome\":\"%s\",\"rect\":[0,0,32,32],\"bin_size\":8}", biome);
    if (!apply(s, spx_edit_create, body)) {
        return false;
    }
    expect(apply(s, raise_hill, "{}") &&
               apply(s, spx_edit_paint, "{\"layer\":\"vegetation\",\"fill\":{},\"value\":0.9}"),
           "the scene was not painted");
    return true;
}

bool fuzz_scene_is_small(const spx_scene *scene) {
    return spx_box_area(spx_scene_cells(scene)) <= 4 * SPX_TILE_CELLS;
}

/* ---- Growth ---- */

static void check_packed_bin(const spx_plan *plan, const spx_packed_bin *packed) {
    spx_problem problem = {0};
    spx_bin bin;
    expect_ok(spx_bin_open(packed->bytes->data, packed->bytes->size, &bin, &problem), &problem);
    for (uint32_t i = 0; i < bin.header.count; i++) {
        float y_m = spx_record_load(bin.records + (size_t)i * SPX_RECORD_BYTES).y_m;
        expect(y_m >= bin.header.bounds[1] && y_m <= bin.header.bounds[4],
               "a height of %g m is outside its bin's bounds", (double)y_m);
    }
    const spx_packed_bin *coarse = spx_packed_bin_derive(plan, packed, 3, SPX_BIN_MAT3X4);
    expect(coarse && coarse->bin.header.count == packed->counts[3], "a level has another count");
    spx_release(coarse);
}

spx_instance_id fuzz_scene_check_growth(const fuzz_scene *s) {
    spx_instance_id id = {""};
    spx_land land = s->scene->land;
    spx_point middle = {(land.rect.x0 + land.rect.x1) / 2, (land.rect.z0 + land.rect.z1) / 2};
    spx_rect rect = spx_rect_around(middle, 4);
    land.rect = (spx_rect){SPX_MAX(rect.x0, land.rect.x0), SPX_MAX(rect.z0, land.rect.z0),
                           SPX_MIN(rect.x1, land.rect.x1), SPX_MIN(rect.z1, land.rect.z1)};

    /* A long reach on dense ground is within the limits, and takes seconds. */
    spx_rect sown = spx_rect_grow(land.rect, spx_land_reach_m(&land));
    double per_m2 = 1;
    for (size_t i = 0; i < land.plan->layer_count; i++) {
        per_m2 += land.plan->layers[i].per_m2;
    }
    if ((sown.x1 - sown.x0) * (sown.z1 - sown.z0) * per_m2 > 1e5) {
        return id;
    }
    spx_box bins = spx_land_bins_of(&land, land.rect);
    const spx_packed_bin *packed_bins[4 * SPX_SET_COUNT] = {0};
    expect(spx_box_area(bins) <= 4, "8 m lie in more than four bins");
    spx_problem problem = {0};
    if (spx_box_area(bins)) {
        expect_ok(spx_pack_bins(&land, &s->tiles, bins, SPX_ALL_SETS, NULL, packed_bins, &problem),
                  &problem);
    }
    for (size_t i = 0; i < SPX_COUNT(packed_bins) && packed_bins[i]; i++) {
        check_packed_bin(land.plan, packed_bins[i]);
        spx_instance first;
        if (spx_packed_bin_read(&(spx_packed_bin_reader){land.plan, .packed = packed_bins[i]},
                                &first)) {
            id = spx_instance_id_of(land.plan->kinds[first.kind].key, first.x, first.z);
        }
        spx_release(packed_bins[i]);
    }
    return id;
}
