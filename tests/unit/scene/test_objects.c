/* Objects, single instances, and questions about one place. */
#include "core/ecology/explain.h"
#include "core/scene/objects.h"
#include "measure.h"
#include "samples.h"

/* Mostly a crowded stand, with edges of paint running through it. */
static scene_fixture ragged_fixture(int place) {
    scene_fixture g = fixture_of("tangle", spx_rect_around(place_of(place), 16), 1, place);
    edit(&g, PAINT, NULL,
         "{'layer':'vegetation','fill':{},'pattern':{'stripes':{'spacing':9,'width':7,'yaw':40}}}");
    lay_hills(&g, spx_rect_around(place_of(place), 150), 8);
    return g;
}

/* The nth of a kind, or NULL. */
static const spx_instance *nth_of_kind(spx_instances all, size_t kind, size_t n) {
    for (size_t i = 0; i < all.count; i++) {
        if (all.items[i].kind == kind && n-- == 0) {
            return &all.items[i];
        }
    }
    return NULL;
}

/* How far its debris, and the debris of that, may lie. */
static double litter_m(const spx_plan *plan, const spx_kind *kind) {
    double furthest_m = 0;
    for (size_t i = 0; i < kind->species->gather_count; i++) {
        double far_m =
            kind->species->gathers[i].radius_m + litter_m(plan, &plan->kinds[kind->gathers[i]]);
        furthest_m = SPX_MAX(furthest_m, far_m);
    }
    return furthest_m;
}

static void check_removal(const scene_fixture *g, spx_instances all, const spx_instance *victim) {
    scene_fixture cut = fixture_copy(g);
    edit(&cut, REMOVE, id_of(g, victim).text, "{}");
    spx_instances after = grow(&cut, SPX_ALL_SETS);
    spx_instances lost = missing_from(after, all), new = missing_from(all, after);
    expect(!find_instance(after, victim), "%s is still there", id_of(g, victim).text);
    expect(!new.count, "%s took the place of %s", id_of(g, new.items).text, id_of(g, victim).text);
    for (size_t i = 0; i < lost.count; i++) {
        const spx_instance *in = &lost.items[i];
        expect(compare_places(in, victim) == 0 ||
                   (kind_of(g, in)->species->stratum == SPX_STRATUM_DEBRIS &&
                    apart_m(in, victim) <= litter_m(g->scene->land.plan, kind_of(g, victim))),
               "%s went with %s", id_of(g, in).text, id_of(g, victim).text);
    }
    edit(&cut, RESTORE, id_of(g, victim).text, "{}");
    ck_assert_uint_eq(cut.scene->objects.count, 0);
    spx_free(after.items);
    spx_free(lost.items);
    spx_free(new.items);
    fixture_free(&cut);
}

TEST_ROUNDS(removing_an_instance_changes_only_it_and_what_it_gathered, 2) {
    scene_fixture g = ragged_fixture(_i);
    spx_instances all = grow(&g, SPX_ALL_SETS);
    ck_assert_uint_gt(all.count, 1000);
    for (size_t i = 0; i < 5 * g.scene->land.plan->kind_count; i++) {
        const spx_instance *victim = nth_of_kind(all, i / 5, i % 5 * 3);
        if (victim) {
            check_removal(&g, all, victim);
        }
    }
    spx_free(all.items);
    fixture_free(&g);
}
END_TEST

TEST_ROUNDS(pinning_changes_nothing, PLACES) {
    scene_fixture g = ragged_fixture(_i);
    spx_instances all = grow(&g, SPX_ALL_SETS);
    for (size_t kind = 0; kind < g.scene->land.plan->kind_count; kind++) {
        for (size_t n = 0; n < 20 && nth_of_kind(all, kind, 3 * n); n++) {
            edit(&g, PIN, id_of(&g, nth_of_kind(all, kind, 3 * n)).text, "{}");
        }
        expect_same(&g, all, grow(&g, SPX_ALL_SETS));
    }
    ck_assert_uint_gt(g.scene->objects.count, 200);
    spx_free(all.items);
    fixture_free(&g);
}
END_TEST

static bool count_visits(void *user, const spx_object *object) {
    (void)object;
    ++*(int *)user;
    return true;
}

static int stale_removals(scene_fixture *g) {
    int count = 0;
    assert_ok(spx_removals_check(&g->scene->land, &memory_tiles,
                                 spx_rect_lattice(g->scene->land.rect), count_visits, &count,
                                 &g->problem),
              &g->problem);
    return count;
}

TEST(removals_and_pins_outlast_repainting) {
    scene_fixture g = fixture_of("tangle", (spx_rect){0, 0, 32, 32}, 1, 0);
    spx_instances all = grow(&g, SPX_ALL_SETS);
    const spx_instance *tree = nth_of_kind(all, kind_named(&g, "vegetation/tree"), 5);
    const spx_instance *bush = nth_of_kind(all, kind_named(&g, "vegetation/bush"), 50);
    const spx_instance *blade = nth_of_kind(all, kind_named(&g, "grass/blade"), 50);
    edit(&g, PIN, id_of(&g, tree).text, "{'id':'old-tree'}");
    edit(&g, REMOVE, id_of(&g, bush).text, "{}");
    edit(&g, REMOVE, id_of(&g, blade).text, "{}");
    spx_instances edited = grow(&g, SPX_ALL_SETS);
    ck_assert_int_eq(stale_removals(&g), 0);

    edit(&g, PAINT, NULL, "{'layer':'vegetation','fill':{},'mode':'erase'}");
    spx_instances left = grow(&g, SPX_ALL_SETS);
    ck_assert(find_instance(left, tree));
    ck_assert_uint_ge(count_of_kind(left, kind_named(&g, "vegetation/twig")), 1);
    ck_assert_uint_lt(left.count, 25);
    ck_assert_int_eq(stale_removals(&g), 2);
    try_edit(&g, PIN, id_of(&g, nth_of_kind(all, bush->kind, 0)).text, "{}");
    assert_problem(&g.problem, SPX_ERR_NOT_FOUND, "", "No instance");
    try_edit(&g, REMOVE, id_of(&g, tree).text, "{}");
    assert_problem(&g.problem, SPX_ERR_CONFLICT, "", "old-tree");
    try_edit(&g, REMOVE, "vegetation~tree~01~2", "{}");
    assert_problem(&g.problem, SPX_ERR_INVALID_NAME, "", "layer~species~x~z");

    edit(&g, PAINT, NULL, "{'layer':'vegetation','fill':{}}");
    expect_same(&g, edited, grow(&g, SPX_ALL_SETS));
    spx_free(all.items);
    spx_free(edited.items);
    spx_free(left.items);
    fixture_free(&g);
}
END_TEST

TEST(a_placed_plant_outlasts_a_swap_of_biome) {
    scene_fixture g = fixture_of("tangle", (spx_rect){0, 0, 32, 32}, 0, 0);
    edit(&g, PUT_OBJECT, "a", "{'species':'vegetation/tree','position':[16,16],'scale':2}");
    spx_instances before = grow(&g, SPX_ALL_SETS);
    edit(&g, RENEW, NULL, "{'biomes':{'vegetation':'gully'}}");
    edit(&g, PAINT, NULL, "{'layer':'vegetation','fill':{'rect':[0,0,32,8]}}");
    spx_instances after = grow(&g, SPX_ALL_SETS);
    ck_assert_uint_gt(before.count, 2);
    ck_assert_uint_eq(count_within(after, (spx_rect){0, 8, 32, 32}), before.count);
    ck_assert_uint_eq(count_of_kind(after, kind_named(&g, "vegetation/tree")), 1);
    try_edit(&g, PUT_OBJECT, "b", "{'species':'vegetation/tree','position':[16,16]}");
    assert_problem(&g.problem, SPX_ERR_CONFLICT, "", "same place");
    try_edit(&g, PUT_OBJECT, "b", "{'species':'gum','position':[1,1]}");
    assert_problem(&g.problem, SPX_ERR_UNKNOWN_SPECIES, "/species", "vegetation/gum");
    spx_free(before.items);
    spx_free(after.items);
    fixture_free(&g);
}
END_TEST

TEST(an_objects_roots_act_on_its_surroundings) {
    add_biome("shy",
              "{'species':[{'id':'a','stratum':'ground','per_hectare':50000,'root_aversion':1}]}");
    scene_fixture g = fixture_of("shy", (spx_rect){0, 0, 16, 64}, 1, 0);
    edit(&g, PUT_OBJECT, "hedge", "{'rect':[-9,-9,0,99],'soft_edge':0,'roots':8}");
    spx_instances all = grow(&g, SPX_PLANTS_BIT);
    /* Roots thin as the square of the distance, which leaves a third on average. */
    ck_assert_double_eq_tol((double)count_within(all, (spx_rect){0, 0, 8, 64}) / 2560, 1 / 3.0,
                            0.05);
    ck_assert_double_eq_tol((double)count_within(all, (spx_rect){8, 0, 16, 64}) / 2560, 1, 0.1);
    spx_free(all.items);
    fixture_free(&g);
}
END_TEST

static spx_reasons explain(scene_fixture *g, uint16_t kind, int32_t x, int32_t z) {
    spx_explanation why;
    expect(!spx_explain(&g->scene->land, &memory_tiles, x, z, &why, &g->problem), "%s",
           g->problem.detail);
    spx_reasons reasons = why.reasons[kind];
    spx_free(why.reasons);
    return reasons;
}

TEST_ROUNDS(explain_agrees_with_what_grows, 2) {
    scene_fixture g = sample_fixture(_i);
    spx_instances all = grow(&g, SPX_ALL_SETS);
    for (size_t i = 0; i < all.count; i += all.count / 60) {
        const spx_instance *in = &all.items[i];
        const spx_species *species = kind_of(&g, in)->species;
        if (species->stratum == SPX_STRATUM_DEBRIS ||
            spx_scene_placed_at(g.scene, kind_of(&g, in)->key, in->x, in->z)) {
            continue;
        }
        spx_reasons reasons = explain(&g, in->kind, in->x, in->z);
        ck_assert(reasons.sprouts_per_hectare > 0 && reasons.footprint.kind == -1);
        if (species->spacing_m > 0) {
            ck_assert(reasons.rival.kind == in->kind && reasons.rival.distance_m == 0);
        }
    }
    uint16_t herb = kind_named(&g, "vegetation/herb");
    int32_t x = spx_round(place_of(_i).x * SPX_LATTICE),
            z = spx_round(place_of(_i).z * SPX_LATTICE);
    spx_reasons housed = explain(&g, herb, x + 22 * SPX_LATTICE, z + 4 * SPX_LATTICE);
    ck_assert(housed.factors.clearing == 0 && housed.sprouts_per_hectare == 0);
    ck_assert_str_eq(housed.factors.cleared_by->id, "house");
    ck_assert_double_eq(explain(&g, herb, x - 30 * SPX_LATTICE, z + 25 * SPX_LATTICE).factors.paint,
                        0);
    spx_reasons trunk = explain(&g, herb, x + 32 * SPX_LATTICE, z - 31 * SPX_LATTICE);
    ck_assert_int_eq(trunk.footprint.kind, kind_named(&g, "vegetation/tree"));
    ck_assert_double_eq(trunk.footprint.distance_m, 1);
    spx_free(all.items);
    fixture_free(&g);
}
END_TEST

TEST(a_hundred_thousand_objects_count_only_where_they_are) {
    scene_fixture g = {0};
    edit(&g, CREATE, NULL, "{'biome':'gully','rect':[-2000,-2000,2000,2000]}");
    const spx_bin_id far = {-40, 0, SPX_SET_GRASS};
    spx_digest key = spx_land_bin_key(&g.scene->land, far);
    spx_buffer text = {0};
    for (int i = 0; i < 100000; i++) {
        spx_buffer_printf(&text,
                          i % 2 ? "%s'o%d':{'species':'vegetation/sedge','position':[%d,%d]}"
                                : "%s'o%d':{'circle':{'radius':1,'center':[%d,%d]}}",
                          i ? "," : "", i, i % 320 * 4 + 1, i / 320 * 4 + 1);
    }
    edit(&g, PATCH_OBJECTS, NULL, "{%s}", spx_buffer_text(&text));
    ck_assert_uint_eq(g.scene->objects.count, 100000);
    ck_assert(spx_digest_equal(spx_land_bin_key(&g.scene->land, far), key));
    int visits = 0;
    spx_land_visit_objects(&g.scene->land, (spx_rect){640, 640, 672, 672}, count_visits, &visits);
    ck_assert(visits >= 64 && visits <= 100);

    scene_fixture fewer = fixture_copy(&g);
    edit(&fewer, DELETE_OBJECT, "o1", "{}");
    const spx_packed_bin *with = grow_bin(&g, (spx_bin_id){0}),
                         *without = grow_bin(&fewer, (spx_bin_id){0});
    ck_assert_uint_eq(with->counts[0], 32);
    ck_assert_uint_eq(without->counts[0], 31);
    spx_release(with);
    spx_release(without);
    spx_buffer_free(&text);
    fixture_free(&fewer);
    fixture_free(&g);
}
END_TEST
