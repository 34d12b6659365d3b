/* Where instances stand: clear of each other and of objects, near their parents, on the ground. */
#include "core/maps/outline.h"
#include "core/scene/objects.h"
#include "measure.h"
#include "samples.h"

enum { MAX_SHIPPED = 16 };

static double scale_of(const spx_instance *instance) {
    return (double)instance->scale / SPX_SCALE_ONE;
}

static bool is_placed(const scene_fixture *g, const spx_instance *instance) {
    return spx_scene_placed_at(g->scene, kind_of(g, instance)->key, instance->x, instance->z);
}

static bool may_have_gathered(const scene_fixture *g, const spx_instance *parent,
                              const spx_instance *piece) {
    const spx_kind *kind = kind_of(g, parent);
    for (size_t i = 0; i < kind->species->gather_count; i++) {
        if (kind->gathers[i] == piece->kind &&
            apart_m(parent, piece) <= kind->species->gathers[i].radius_m) {
            return true;
        }
    }
    return false;
}

/* `a` is of no later stratum than `b`. */
static void expect_room(const scene_fixture *g, const spx_instance *a, const spx_instance *b) {
    const spx_species *first = kind_of(g, a)->species, *second = kind_of(g, b)->species;
    double needed_m = first->stratum == second->stratum
                          ? (first->spacing_m * scale_of(a) + second->spacing_m * scale_of(b)) / 2
                          : first->footprint_m * scale_of(a);
    needed_m = a->kind == b->kind ? SPX_MAX(needed_m, 1e-9) : needed_m;
    if (apart_m(a, b) < needed_m && !(is_placed(g, a) && is_placed(g, b))) {
        bool lies_at_its_foot = first->stratum != second->stratum &&
                                (may_have_gathered(g, a, b) ||
                                 (second->stratum == SPX_STRATUM_DEBRIS && is_placed(g, b)));
        expect(lies_at_its_foot, "%s and %s are %g m apart, not %g", id_of(g, a).text,
               id_of(g, b).text, apart_m(a, b), needed_m);
    }
}

TEST_ROUNDS(spacing_and_footprints_hold_across_bins_and_layers, PLACES + 3) {
    shelve_random(&(test_random){(uint64_t)_i});
    scene_fixture g = _i < PLACES ? sample_fixture(_i)
                                  : fixture_of("random", spx_rect_around(place_of(_i), 40), 1, _i);
    spx_instances all = grow_in_blocks(&g, SPX_ALL_SETS, 1, 1);
    for (size_t i = 0; i < all.count; i++) {
        const spx_instance *a = &all.items[i];
        const spx_species *species = kind_of(&g, a)->species;
        /* Of two in one stratum, the one with the wider spacing finds the other. */
        int32_t range =
            spx_scaled_units(SPX_MAX(species->spacing_m, species->footprint_m), a->scale);
        for (size_t k = first_from(all, a->x - range);
             k < all.count && all.items[k].x <= a->x + range; k++) {
            const spx_instance *b = &all.items[k];
            if (k != i && b->z >= a->z - range && b->z <= a->z + range &&
                species->stratum <= kind_of(&g, b)->species->stratum) {
                expect_room(&g, a, b);
            }
        }
    }
    spx_free(all.items);
    fixture_free(&g);
}
END_TEST

static void expect_each_once(const scene_fixture *g, spx_instances all) {
    for (size_t i = 1; i < all.count; i++) {
        expect(compare_places(&all.items[i - 1], &all.items[i]) != 0, "%s is there twice",
               id_of(g, &all.items[i]).text);
    }
}

TEST(no_two_of_a_species_share_a_position) {
    add_biome("dust",
              "{'species':["
              "{'id':'a','stratum':'ground','per_hectare':4000,'clump':{'count':40,'radius':0.004},"
              "'gathers':[{'species':'b','count':[9,9],'radius':0.002}]},"
              "{'id':'b','stratum':'debris','per_hectare':2000},"
              "{'id':'c','stratum':'grass','per_hectare':2000000}]}");
    scene_fixture g = fixture_of("dust", spx_rect_around(place_of(2), 12), 1, 0);
    spx_instances all = grow(&g, SPX_ALL_SETS);
    ck_assert_uint_gt(all.count, 100000);
    expect_each_once(&g, all);
    spx_free(all.items);
    fixture_free(&g);
}
END_TEST

TEST_ROUNDS(objects_keep_their_shapes_and_margins_clear, PLACES) {
    scene_fixture g = sample_fixture(_i);
    spx_instances all = grow_in_blocks(&g, SPX_ALL_SETS, 1, 1);
    for (int n = 0; n < 3; n++) {
        const spx_object *object =
            spx_object_set_get(&g.scene->objects, spx_words_at("road house yard", n).text);
        spx_outline outline = spx_outline_of(&object->shape, -99, 99);
        double closest_m = HUGE_VAL;
        for (size_t i = 0; i < all.count; i++) {
            const spx_instance *in = &all.items[i];
            double beyond_m = -spx_outline_depth(&outline, root_of(in)) -
                              object->margin_m[kind_of(&g, in)->species->stratum];
            expect(beyond_m > 0, "%s is in the %s", id_of(&g, in).text, object->id);
            closest_m = SPX_MIN(closest_m, beyond_m);
        }
        ck_assert_double_lt(closest_m, 0.6);
    }
    spx_free(all.items);
    fixture_free(&g);
}
END_TEST

/* Within 1 m of the borders of the 8 m squares that seeds are drawn in, and so of every bin. */
static bool is_on_border(const spx_instance *instance) {
    return ((instance->x + 512) & 8191) < 1024 || ((instance->z + 512) & 8191) < 1024;
}

TEST_ROUNDS(borders_of_bins_and_squares_look_like_the_interior, 4) {
    static const char *const stands[] = {
        "'stratum':'ground','per_hectare':5000",
        "'stratum':'ground','per_hectare':5000,'spacing':0.9",
        "'stratum':'ground','per_hectare':5000,'spacing':0.3,'clump':{'count':3,'radius':1}",
        "'stratum':'grass','per_hectare':5000",
    };
    add_biome("stand", "{'species':[{'id':'a',%s}]}", stands[_i]);
    spx_point at = {8 * floor(place_of(_i).x / 8), 8 * floor(place_of(_i).z / 8)};
    scene_fixture g = fixture_of("stand", spx_rect_around(at, 164), 1, _i);
    spx_instances all = grow_in_blocks(&g, SPX_ALL_SETS, 1, 1);
    double counts[2] = {0}, sums_m[2] = {0};
    for (size_t i = 0; i < all.count; i++) {
        if (spx_rect_has(spx_rect_around(at, 160), root_of(&all.items[i]))) {
            counts[is_on_border(&all.items[i])]++;
            sums_m[is_on_border(&all.items[i])] += nearest_m(all, i);
        }
    }
    /* Of 50,000 instances: each bound is four standard errors or more. */
    ck_assert_double_eq_tol(counts[1] / counts[0] / (15.0 / 49), 1, 0.05);
    ck_assert_double_eq_tol(sums_m[1] / counts[1] / (sums_m[0] / counts[0]), 1, 0.03);
    spx_free(all.items);
    fixture_free(&g);
}
END_TEST

TEST_ROUNDS(gathered_debris_lies_within_its_parents_radius, 2) {
    add_biome("chain",
              "{'species':[{'id':'tree','stratum':'canopy','per_hectare':40,'scale':[0.5,3],"
              "'gathers':[{'species':'log','count':[2,4],'radius':3}]},"
              "{'id':'log','stratum':'debris','per_hectare':0,"
              "'gathers':[{'species':'chip','count':[5,5],'radius':0.5}]},"
              "{'id':'chip','stratum':'debris','per_hectare':0}]}");
    scene_fixture g = fixture_of("chain", spx_rect_around(place_of(_i), 100), 1, _i);
    spx_instances all = grow_in_blocks(&g, SPX_PLANTS_BIT, 1, 1);
    uint16_t tree = kind_named(&g, "vegetation/tree"), log = kind_named(&g, "vegetation/log");
    for (size_t i = 0; i < all.count; i++) {
        const spx_instance *piece = &all.items[i];
        bool is_explained =
            piece->kind == tree || !spx_rect_has(spx_rect_around(place_of(_i), 97), root_of(piece));
        for (size_t k = first_from(all, piece->x - 3 * SPX_LATTICE); k < all.count && !is_explained;
             k++) {
            is_explained = may_have_gathered(&g, &all.items[k], piece);
        }
        expect(is_explained, "%s has no parent", id_of(&g, piece).text);
    }
    double trees = (double)count_of_kind(all, tree), logs = (double)count_of_kind(all, log);
    ck_assert_double_eq_tol(logs / trees, 3, 0.3);
    ck_assert_double_eq_tol(((double)all.count - trees - logs) / logs, 5, 0.2);
    spx_free(all.items);
    fixture_free(&g);
}
END_TEST

static bool is_tree(const spx_species *species) {
    return species->stratum == SPX_STRATUM_CANOPY && species->form <= SPX_FORM_CONIFER;
}

/* What plants shed, and not the rocks that share their stratum. */
static bool is_shed(const spx_species *species) {
    return species->stratum == SPX_STRATUM_DEBRIS && species->form != SPX_FORM_ROCK;
}

enum { WOOD_M = 192, SHADE_CELLS = 2 * WOOD_M };

static void cast_shade(bool shade[SHADE_CELLS][SHADE_CELLS], spx_point at, double crown_m) {
    spx_box cells = spx_box_clip(spx_rect_squares(spx_rect_around(at, crown_m), 0.5),
                                 (spx_box){0, 0, SHADE_CELLS, SHADE_CELLS});
    for (int32_t z = cells.z0; z < cells.z1; z++) {
        for (int32_t x = cells.x0; x < cells.x1; x++) {
            shade[z][x] |= hypot((x + 0.5) / 2 - at.x, (z + 0.5) / 2 - at.z) < crown_m;
        }
    }
}

/* A woodland has trees whose crowns would cover a tenth of the ground. */
static bool is_woodland(const spx_biome *biome) {
    double crowns_m2 = 0;
    for (size_t i = 0; i < biome->species_count; i++) {
        const spx_species *species = &biome->species[i];
        double crown_m = species->crown_m * (species->scale_min + species->scale_max) / 2;
        bool grows_anywhere = is_tree(species) && species->near_count == 0;
        crowns_m2 += grows_anywhere ? species->per_hectare * SPX_PI * crown_m * crown_m : 0;
    }
    return crowns_m2 >= 0.1 * SPX_M2_PER_HECTARE;
}

static void expect_debris_under_crowns(const scene_fixture *g, const char *name) {
    static bool shade[SHADE_CELLS][SHADE_CELLS];
    spx_instances all = grow(g, SPX_PLANTS_BIT);
    for (size_t i = 0; i < all.count; i++) {
        const spx_species *species = kind_of(g, &all.items[i])->species;
        if (is_tree(species)) {
            cast_shade(shade, root_of(&all.items[i]), species->crown_m * scale_of(&all.items[i]));
        }
    }
    double cells[2] = {0}, pieces[2] = {0};
    for (int i = 0; i < SHADE_CELLS * SHADE_CELLS; i++) {
        cells[shade[i / SHADE_CELLS][i % SHADE_CELLS]]++;
    }
    for (size_t i = 0; i < all.count; i++) {
        const spx_instance *in = &all.items[i];
        if (spx_rect_has((spx_rect){0, 0, WOOD_M, WOOD_M}, root_of(in))) {
            pieces[shade[in->z >> 9][in->x >> 9]] += is_shed(kind_of(g, in)->species);
        }
    }
    double ratio = pieces[1] / cells[1] / (pieces[0] / cells[0]);
    ck_assert_msg(ratio >= 3, "in %s debris is only %.2f times as dense under crowns", name, ratio);
    spx_free(all.items);
}

TEST_ROUNDS_UNLESS(in_shipped_woodlands_debris_is_three_times_as_dense_under_crowns, MAX_SHIPPED,
                   lacks_long_run) {
    spx_name name = shelve_shipped(_i);
    if (name.text[0]) {
        scene_fixture g =
            fixture_of(name.text, (spx_rect){-16, -16, WOOD_M + 16, WOOD_M + 16}, 1, 0);
        if (is_woodland(g.scene->land.plan->layers[0].biome)) {
            expect_debris_under_crowns(&g, name.text);
        }
        fixture_free(&g);
    }
}
END_TEST

static void expect_grounded(const scene_fixture *g, spx_terrain_reader *terrain_reader,
                            const spx_instance *in) {
    const spx_species *species = kind_of(g, in)->species;
    spx_surface ground = spx_terrain_reader_at(terrain_reader, root_of(in));
    expect(fabs(in->y_m + species->sink_m * scale_of(in) - ground.y_m) < 1e-4, "%s is afloat",
           id_of(g, in).text);
    double x = -ground.rise_x * species->align, z = -ground.rise_z * species->align;
    double length = sqrt(1 + x * x + z * z) / SPX_UP_ONE;
    expect(fabs(in->up_x - x / length) <= 0.51 && fabs(in->up_z - z / length) <= 0.51,
           "%s leans wrongly", id_of(g, in).text);
    expect(is_placed(g, in) ||
               (spx_band_weight(species->altitude, ground.y_m) > 0 &&
                spx_band_weight(species->slope, spx_surface_slope_degrees(ground)) > 0),
           "%s is outside its bands", id_of(g, in).text);
}

/* Wind bends a plant about its root, so the rim of its crown may swing anywhere on a sphere. */
static void expect_bounded(const scene_fixture *g, const float bounds[static 6],
                           const spx_instance *in) {
    const spx_species *species = kind_of(g, in)->species;
    const double root[3] = {root_of(in).x, in->y_m, root_of(in).z};
    double swing_m = hypot(species->height_m, species->crown_m) * scale_of(in);
    for (int axis = 0; axis < 3; axis++) {
        expect(bounds[axis] <= root[axis] - swing_m && root[axis] + swing_m <= bounds[3 + axis],
               "%s may leave its bin's bounds", id_of(g, in).text);
    }
}

TEST_ROUNDS(instances_stand_on_the_terrain_and_within_their_bins_bounds, PLACES) {
    scene_fixture g = sample_fixture(_i);
    const spx_land *land = &g.scene->land;
    spx_terrain_reader terrain_reader;
    spx_terrain_reader_open(&terrain_reader, land->terrain, &memory_tiles, land->rect, &g.problem);
    spx_box bins = spx_land_bins_of(land, land->rect);
    size_t count = 0;
    for (int32_t z = bins.z0; z < bins.z1; z++) {
        for (int32_t i = 2 * bins.x0; i < 2 * bins.x1; i++) {
            const spx_packed_bin *packed = grow_bin(&g, (spx_bin_id){i >> 1, z, (spx_set)(i & 1)});
            spx_packed_bin_reader reader = {land->plan, .packed = packed};
            for (spx_instance in; spx_packed_bin_read(&reader, &in); count++) {
                expect(spx_rect_has(land->rect, root_of(&in)), "it is outside the scene");
                expect_grounded(&g, &terrain_reader, &in);
                expect_bounded(&g, packed->bin.header.bounds, &in);
            }
            spx_release(packed);
        }
    }
    ck_assert_uint_gt(count, 5000);
    assert_ok(spx_terrain_reader_close(&terrain_reader), &g.problem);
    fixture_free(&g);
}
END_TEST

/* Fifty pieces fall on the nine lattice points around each trunk. */
TEST(debris_with_no_spacing_still_never_shares_a_place) {
    add_biome("heap", "{'species':[{'id':'a','stratum':'canopy','per_hectare':100,'spacing':1,"
                      "'gathers':[{'species':'b','count':[50,50],'radius':0.002}]},"
                      "{'id':'b','stratum':'debris','per_hectare':0}]}");
    scene_fixture g = fixture_of("heap", (spx_rect){0, 0, 64, 64}, 1, 0);
    spx_instances all = grow(&g, SPX_PLANTS_BIT);
    ck_assert_uint_gt(all.count, 200);
    expect_each_once(&g, all);
    spx_free(all.items);
    fixture_free(&g);
}
END_TEST
