/* How many grow, and which stay when settings change. */
#include <stdio.h>
#include <stdlib.h>

#include "core/ecology/calibrate.h"
#include "core/ecology/grass_cards.h"
#include "measure.h"
#include "samples.h"

enum { MAX_SHIPPED = 16, EXPECTED = 2500 };

static bool is_gathered(const spx_biome *biome, const spx_species *species) {
    for (size_t i = 0; i < biome->species_count; i++) {
        for (size_t k = 0; k < biome->species[i].gather_count; k++) {
            if (&biome->species[biome->species[i].gathers[k].species] == species) {
                return true;
            }
        }
    }
    return false;
}

/* The share of a square that lies in patches, from so many points each way. */
static double patch_share(const scene_fixture *g, spx_box box, int across) {
    int32_t step = (box.x1 - box.x0) / across;
    double sum = 0;
    for (int i = 0; i < across * across; i++) {
        int32_t x = box.x0 + i % across * step + step / 2,
                z = box.z0 + i / across * step + step / 2;
        sum += spx_patch_field_at(&g->scene->land.plan->layers[0].patches, x, z);
    }
    return sum / across / across;
}

/* Adds those of a stratum that stand in the box, leaving out what was gathered. */
static void count_plot(const scene_fixture *g, spx_stratum stratum, spx_box box, double *counts) {
    const spx_plan *plan = g->scene->land.plan;
    spx_problem problem = {0};
    spx_plot plot;
    spx_plot_open(&plot, &g->scene->land, &memory_tiles, box, stratum, &problem);
    spx_plot_grow_all(&plot);
    for (size_t i = 0; i < plot.sprouts[stratum].count; i++) {
        const spx_sprout *sprout = &plot.sprouts[stratum].items[i];
        counts[sprout->kind] +=
            spx_box_has(box, sprout->x, sprout->z) && !(sprout->flags & SPX_SPROUT_GATHERED);
    }
    spx_instances cards = {0};
    for (size_t kind = 0; kind < plan->kind_count && stratum == SPX_STRATUM_GRASS; kind++) {
        if (spx_species_is_card(plan->kinds[kind].species)) {
            cards.count = 0;
            spx_cards_lay(&plot, (uint16_t)kind, box, &cards);
            counts[kind] += (double)cards.count;
        }
    }
    spx_free(cards.items);
    expect(!spx_plot_close(&plot), "%s", problem.detail);
}

/* Counts are promised over ground that has its fair share of patches. A few hectares seldom do, so
 * plots are passed over while they would take the sample further from that. */
static void count_stratum(const scene_fixture *g, spx_stratum stratum, int plots, int32_t side_m,
                          double fair_share, double *counts) {
    double surplus = 0;
    for (int i = 0, taken = 0; taken < plots; i++) {
        expect(i < 900, "the scene has too few plots");
        spx_point corner = {g->scene->land.rect.x0 + 64 + i % 30 * 197,
                            g->scene->land.rect.z0 + 64 + (i - i % 30) * 6.5};
        spx_box box =
            spx_rect_lattice((spx_rect){corner.x, corner.z, corner.x + side_m, corner.z + side_m});
        double excess = patch_share(g, box, 6) - fair_share;
        if (fabs(surplus) < 0.1 || surplus * excess <= 0) {
            count_plot(g, stratum, box, counts);
            surplus += excess;
            taken++;
        }
    }
}

/* Whether `per_hectare` holds for it on flat ground at any density. */
static bool is_promised(const spx_kind *kind) {
    const spx_species *species = kind->species;
    return !kind->has_density_band && species->slope.min == 0 && kind->rule_count == 0 &&
           spx_band_weight(species->altitude, 0) == 1;
}

/* Samples enough ground for the stratum's rarest species, as far as a budget of seeds goes, and
 * always enough to hold a fair sample of the trees above it. */
static int check_stratum(const scene_fixture *g, spx_stratum stratum, double density,
                         double fair_share) {
    enum { PLOTS = 32, BUDGET = 50000, LEAST_SIDE_M = 32, MAX_SIDE_M = 192 };
    const spx_plan *plan = g->scene->land.plan;
    double rarest = HUGE_VAL, all = 0, counts[SPX_MAX_SPECIES] = {0};
    for (size_t i = 0; i < plan->kind_count; i++) {
        const spx_species *species = plan->kinds[i].species;
        double per_m2 = species->per_hectare * density / SPX_M2_PER_HECTARE;
        all += species->stratum <= stratum ? per_m2 : 0;
        rarest = species->stratum == stratum && per_m2 > 0 ? SPX_MIN(rarest, per_m2) : rarest;
    }
    if (rarest == HUGE_VAL) {
        return 0;
    }
    double area_m2 = SPX_MIN(4 * EXPECTED / rarest, BUDGET / all);
    int32_t side_m = spx_ceil(spx_clamp(sqrt(area_m2 / PLOTS), LEAST_SIDE_M, MAX_SIDE_M));
    count_stratum(g, stratum, PLOTS, side_m, fair_share, counts);
    int checked = 0;
    for (size_t i = 0; i < plan->kind_count; i++) {
        const spx_kind *kind = &plan->kinds[i];
        double expected =
            kind->species->per_hectare * density * PLOTS * side_m * side_m / SPX_M2_PER_HECTARE;
        if (kind->species->stratum == stratum && is_promised(kind) && expected >= EXPECTED) {
            expect(fabs(counts[i] / expected - 1) <= 0.1, "%s of '%s' at density %g: %.0f for %.0f",
                   kind->key, plan->layers[0].biome->title, density, counts[i], expected);
            checked++;
        }
    }
    return checked;
}

/* Returns how many species were numerous enough to check. */
static int check_counts(const char *biome, int place, double density) {
    spx_point at = place_of(place);
    scene_fixture g = {0};
    edit(&g, CREATE, NULL, "{'biome':'%s','rect':[%f,%f,%f,%f],'cell':4,'seed':%d}", biome,
         at.x - 4096, at.z - 4096, at.x + 2048, at.z + 2048, place + 1);
    edit(&g, PAINT, NULL, "{'layer':'vegetation','fill':{},'value':%f}", density);
    double fair_share = patch_share(&g, spx_rect_lattice(g.scene->land.rect), 100);
    int checked = 0;
    for (int stratum = 0; stratum < SPX_STRATUM_COUNT; stratum++) {
        checked += check_stratum(&g, (spx_stratum)stratum, density, fair_share);
    }
    fixture_free(&g);
    return checked;
}

TEST_ROUNDS_UNLESS(counts_follow_density_from_1_down_to_a_fiftieth, 4, lacks_long_run) {
    static const double densities[] = {1, 0.6, 0.1, 0.02};
    ck_assert_int_gt(check_counts("reference", _i, densities[_i]), 0);
    ck_assert_int_gt(check_counts("tangle", _i, densities[_i]), 0);
    shelve_random(&(test_random){(uint64_t)(PLACES + _i % 3)});
    ck_assert_int_gt(check_counts("random", _i, densities[_i]), 0);
}
END_TEST

TEST_ROUNDS_UNLESS(shipped_biomes_keep_their_counts_and_a_short_reach, MAX_SHIPPED,
                   lacks_long_run) {
    spx_name name = shelve_shipped(_i);
    ck_assert_msg(_i < MAX_SHIPPED - 1 || !name.text[0], "raise MAX_SHIPPED");
    if (name.text[0]) {
        scene_fixture g = fixture_of(name.text, spx_rect_around((spx_point){0}, 8), 1, 0);
        ck_assert_msg(spx_land_reach_m(&g.scene->land) <= 64, "%s reaches too far", name.text);
        fixture_free(&g);
        check_counts(name.text, _i, 1);
        check_counts(name.text, _i, 0.02);
    }
}
END_TEST

TEST(a_belt_has_its_count_at_the_top_of_its_density_band) {
    /* The bands overlap, but `low` is gone long before `high` is at its thickest. */
    add_biome(
        "belts",
        "{'species':["
        "{'id':'low','stratum':'ground','per_hectare':4000,'spacing':0.7,'density':[0.1,0.4]},"
        "{'id':'high','stratum':'ground','per_hectare':1500,'spacing':0.7,'density':[0.3,1]}]}");
    scene_fixture g = fixture_of("belts", spx_rect_around((spx_point){0}, 100), 1, 0);
    spx_instances all = grow(&g, SPX_PLANTS_BIT);
    ck_assert_double_eq_tol((double)all.count / (4 * 1500), 1, 0.05);
    spx_free(all.items);
    fixture_free(&g);
}
END_TEST

TEST(unpainted_ground_is_bare) {
    scene_fixture g = fixture_of("tangle", spx_rect_around((spx_point){0}, 32), 1, 0);
    edit(&g, PAINT, NULL, "{'layer':'vegetation','fill':{'rect':[-32,-32,0,32]},'mode':'erase'}");
    spx_instances all = grow(&g, SPX_ALL_SETS);
    ck_assert_uint_gt(all.count, 1000);
    ck_assert_int_ge(all.items[0].x, 0);
    spx_free(all.items);
    fixture_free(&g);
}
END_TEST

/* Leaves the biome's first warning in `out`. */
static void find_warning(const spx_biome *biome, char out[static 640]) {
    spx_problem problem = {0};
    const spx_calibration *calibration;
    assert_ok(fixture_biome_provider.calibrate(NULL, spx_generator_of(SPX_GENERATOR), biome,
                                               &calibration, &problem),
              &problem);
    spx_buffer warnings = {0};
    spx_calibration_warn(biome, calibration, &warnings);
    snprintf(out, 640, "%s", spx_buffer_text(&warnings));
    spx_buffer_free(&warnings);
    spx_release(calibration);
}

TEST_ROUNDS(a_count_that_cannot_fit_warns_with_one_that_does, 4) {
    static const char *const crowds[] = {
        "'spacing':3",
        "'spacing':8,'scale':[0.3,1.5]",
        "'spacing':2,'patchiness':1",
        "'spacing':2,'clump':{'count':5,'radius':3}",
    };
#define CROWD "{'species':[{'id':'a','stratum':'shrub','per_hectare':%f,%s}]}"
    char warning[640];
    find_warning(add_biome("crowd", CROWD, 5000.0, crowds[_i]), warning);
    ck_assert_msg(strstr(warning, "a: 5000 a hectare cannot fit; about "), "%s", warning);
    double fits = strtod(strstr(warning, "about ") + strlen("about "), NULL);
    find_warning(add_biome("crowd", CROWD, fits * 1.3, crowds[_i]), warning);
    ck_assert_msg(*warning, "far more than %g fit", fits);
    find_warning(add_biome("crowd", CROWD, fits, crowds[_i]), warning);
    ck_assert_str_eq(warning, "");
    ck_assert_int_gt(check_counts("crowd", _i, 1), 0);
}
END_TEST

TEST(a_species_without_suitable_ground_is_not_told_to_lower_its_count) {
    char warning[640];
    find_warning(
        add_biome("a",
                  "{'species':[{'id':'a','stratum':'shrub','per_hectare':50,'soil_affinity':1}]}"),
        warning);
    ck_assert_msg(strstr(warning, "too little ground") && !strstr(warning, "Lower"), "%s", warning);
}
END_TEST

/* Frees both. */
static void expect_most_stay(const scene_fixture *g, spx_instances before, spx_instances after) {
    const spx_plan *plan = g->scene->land.plan;
    double counts[SPX_MAX_SPECIES] = {0}, stayed[SPX_MAX_SPECIES] = {0};
    for (size_t i = 0; i < before.count; i++) {
        counts[before.items[i].kind]++;
        stayed[before.items[i].kind] += find_instance(after, &before.items[i]) != NULL;
    }
    for (size_t i = 0; i < plan->kind_count; i++) {
        const spx_kind *kind = &plan->kinds[i];
        if (counts[i] >= 200 && !kind->has_density_band &&
            !is_gathered(plan->layers[kind->layer].biome, kind->species)) {
            expect(stayed[i] >= 0.9 * counts[i], "%s: %.0f of %.0f stay", kind->key, stayed[i],
                   counts[i]);
        }
    }
    ck_assert_uint_gt(after.count, before.count);
    spx_free(before.items);
    spx_free(after.items);
}

TEST_ROUNDS(painting_more_keeps_nine_in_ten_plants, 3) {
    static const double densities[][2] = {{0.1, 0.12}, {0.5, 0.6}, {0.8, 1}};
    scene_fixture g =
        fixture_of("reference", spx_rect_around(place_of(_i), 128), densities[_i][0], _i);
    spx_instances before = grow(&g, SPX_PLANTS_BIT);
    edit(&g, PAINT, NULL, "{'layer':'vegetation','fill':{},'value':%f}", densities[_i][1]);
    expect_most_stay(&g, before, grow(&g, SPX_PLANTS_BIT));
    fixture_free(&g);
}
END_TEST

#define TREE \
    "{'id':'tree','stratum':'canopy','per_hectare':%d,'spacing':3,'scale':[0.6,1.2],'roots':4%s}"
#define BUSH "{'id':'bush','stratum':'shrub','per_hectare':%d,'spacing':1.2,'root_aversion':0.5%s}"
#define VINE "{'id':'vine','stratum':'shrub','per_hectare':400,'spacing':1,'patchiness':0.7}"

TEST_ROUNDS(asking_a_fifth_more_keeps_nine_in_ten_plants, 2) {
    add_biome("wood", "{'species':[" TREE "," BUSH "," VINE "]}", 200, "", 1000, "");
    scene_fixture g = fixture_of("wood", spx_rect_around(place_of(_i), 128), 1, _i);
    spx_instances before = grow(&g, SPX_PLANTS_BIT);
    add_biome("wood", "{'species':[" TREE "," BUSH "," VINE "]}", _i ? 200 : 240, "", 1200, "");
    edit(&g, RENEW, NULL, "{}");
    expect_most_stay(&g, before, grow(&g, SPX_PLANTS_BIT));
    fixture_free(&g);
}
END_TEST

TEST(reordering_species_and_changing_looks_moves_nothing) {
    add_biome("wood", "{'species':[" TREE "," BUSH "," VINE "]}", 200, "", 1000, "");
    scene_fixture g = fixture_of("wood", spx_rect_around(place_of(2), 64), 0.7, 0);
    spx_instances before = grow(&g, SPX_PLANTS_BIT);
    add_biome("wood", "{'title':'Other','species':[" VINE "," BUSH "," TREE "]}", 1000,
              ",'models':['a','b'],'form':'mat','flexibility':1", 200,
              ",'name':'Oak','color':'#102030','height':30,'crown':9,'solid':true");
    edit(&g, RENEW, NULL, "{}");
    spx_instances after = grow(&g, SPX_PLANTS_BIT);
    size_t second_models = 0;
    for (size_t i = 0; i < after.count; i++) {
        second_models += after.items[i].variant;
        after.items[i].variant = 0;
    }
    ck_assert_uint_gt(second_models, 100);
    expect_same(&g, before, after);
    spx_free(before.items);
    fixture_free(&g);
}
END_TEST

TEST(changing_a_stratum_moves_nothing_in_earlier_ones) {
    add_biome("wood", "{'species':[" TREE "," BUSH "," VINE "]}", 200, "", 1000, "");
    scene_fixture g = fixture_of("wood", spx_rect_around(place_of(1), 64), 0.7, 0);
    spx_instances before = grow(&g, SPX_PLANTS_BIT);
    add_biome("wood", "{'species':[" TREE "," BUSH "," VINE "]}", 200, "", 300,
              ",'roots':9,'footprint':1,'density':[0.5,1]");
    edit(&g, RENEW, NULL, "{}");
    spx_instances after = grow(&g, SPX_PLANTS_BIT), lost = missing_from(after, before);
    uint16_t tree = kind_named(&g, "vegetation/tree");
    ck_assert_uint_gt(lost.count, 100);
    ck_assert_uint_eq(count_of_kind(lost, tree), 0);
    ck_assert_uint_eq(count_of_kind(after, tree), count_of_kind(before, tree));
    spx_free(before.items);
    spx_free(after.items);
    spx_free(lost.items);
    fixture_free(&g);
}
END_TEST
