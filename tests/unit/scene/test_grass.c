/* Grass: blue noise, levels of detail, and the link to a vegetation layer. */
#include "measure.h"
#include "samples.h"

#define LAWN "{'species':[{'id':'a','stratum':'grass','per_hectare':%d}]}"

TEST_ROUNDS(grass_is_blue_noise_at_any_density, 4) {
    static const double densities[] = {1, 0.3, 0.02, 0.002};
    double apart = 1 / sqrt(20 * densities[_i]);
    add_biome("lawn", LAWN, 200000);
    scene_fixture g =
        fixture_of("lawn", spx_rect_around(place_of(_i), 44 * apart), densities[_i], _i);
    spx_instances all = grow(&g, SPX_GRASS_BIT);
    spx_rect window = spx_rect_around(place_of(_i), 40 * apart);
    ck_assert_double_eq_tol((double)count_within(all, window), 6400, 320);
    ck_assert_double_gt(clark_evans(all, window), 1.45);
    ck_assert_double_lt(dispersion(all, window, 3 * apart), 0.3);
    spx_free(all.items);
    fixture_free(&g);
}
END_TEST

TEST(the_densest_grass_is_still_less_blotchy_than_chance) {
    add_biome("lawn", LAWN, SPX_MAX_GRASS_PER_HECTARE);
    scene_fixture g = fixture_of("lawn", spx_rect_around(place_of(1), 8), 1, 0);
    spx_instances all = grow(&g, SPX_GRASS_BIT);
    ck_assert_double_eq_tol((double)all.count, 200 * 256, 1000);
    ck_assert_double_lt(dispersion(all, g.scene->land.rect, 0.5), 0.3);
    spx_free(all.items);
    fixture_free(&g);
}
END_TEST

/* The greatest share of the cards in a square of 32 m that one shift, of about this much, takes
 * onto other cards to within 5 cm. */
static double best_match(spx_instances all, int32_t dx, int32_t dz) {
    enum { SEARCH = 8 * SPX_LATTICE, STEP = 50, STEPS = 2 * SEARCH / STEP + 1 };
    static int votes[STEPS][STEPS];
    memset(votes, 0, sizeof votes);
    int best = 0, count = 0;
    for (size_t i = 0; i < all.count; i++) {
        if (!spx_rect_has((spx_rect){0, 0, 32, 32}, root_of(&all.items[i]))) {
            continue;
        }
        count++;
        int32_t x0 = all.items[i].x + dx - SEARCH, z0 = all.items[i].z + dz - SEARCH;
        for (size_t k = first_from(all, x0); k < all.count && all.items[k].x < x0 + 2 * SEARCH;
             k++) {
            int32_t z = all.items[k].z - z0;
            if (z >= 0 && z < 2 * SEARCH) {
                int tally = ++votes[z / STEP][(all.items[k].x - x0) / STEP];
                best = SPX_MAX(best, tally);
            }
        }
    }
    return (double)best / count;
}

TEST_ROUNDS(grass_does_not_repeat_with_its_square_of_noise, 3) {
    add_biome("lawn", LAWN, 200000);
    scene_fixture g = fixture_of("lawn", (spx_rect){-8, -8, 72, 72}, 0.1, _i);
    spx_instances all = grow(&g, SPX_GRASS_BIT);
    ck_assert_double_eq(best_match(all, 0, 0), 1);
    ck_assert_double_lt(best_match(all, 32 * SPX_LATTICE, 0), 0.1);
    ck_assert_double_lt(best_match(all, 0, 32 * SPX_LATTICE), 0.1);
    spx_free(all.items);
    fixture_free(&g);
}
END_TEST

static spx_instances read_packed_bin(const scene_fixture *g, const spx_packed_bin *packed) {
    spx_instances all = {0};
    spx_packed_bin_reader reader = {g->scene->land.plan, .packed = packed};
    for (spx_instance instance; spx_packed_bin_read(&reader, &instance);) {
        expect(SPX_PUSH(&all, instance), "out of memory");
    }
    spx_sort(all.items, all.count, sizeof *all.items, compare_places);
    return all;
}

TEST_ROUNDS(each_level_of_grass_is_an_evenly_spread_prefix, 2) {
    add_biome("lawn",
              "{'species':[{'id':'a','stratum':'grass','per_hectare':200000,'variants':%d}]}",
              _i ? 4 : 1);
    scene_fixture g = fixture_of("lawn", (spx_rect){-64, -64, 0, 0}, 1, 0);
    edit(&g, RESHAPE, NULL, "{'bin_size':64}");
    const spx_packed_bin *whole = grow_bin(&g, (spx_bin_id){-1, -1, SPX_SET_GRASS});
    for (uint32_t lod = 1; lod <= SPX_MAX_LOD; lod++) {
        const spx_packed_bin *level =
            spx_packed_bin_derive(g.scene->land.plan, whole, lod, SPX_BIN_PACKED);
        ck_assert_uint_eq(level->bin.header.count, whole->counts[lod]);
        ck_assert_double_eq_tol(whole->counts[lod], whole->counts[lod - 1] / 2.0, 4);
        for (uint32_t i = 0; i < whole->bin.header.batch_count; i++) {
            spx_batch part = spx_bin_batch(&level->bin, i), full = spx_bin_batch(&whole->bin, i);
            ck_assert(!memcmp(level->bin.records + part.first * SPX_RECORD_BYTES,
                              whole->bin.records + full.first * SPX_RECORD_BYTES,
                              part.count * SPX_RECORD_BYTES));
        }
        spx_instances kept = read_packed_bin(&g, level);
        ck_assert_double_gt(clark_evans(kept, (spx_rect){-60, -60, -4, -4}), 1.4);
        double south = (double)count_within(kept, (spx_rect){-64, -64, 0, -32});
        /* Within three standard deviations of chance. */
        ck_assert_double_eq_tol(south / (double)kept.count, 0.5, 1.5 / sqrt((double)kept.count));
        spx_free(kept.items);
        spx_release(level);
    }
    spx_release(whole);
    fixture_free(&g);
}
END_TEST

TEST(levels_of_plants_drop_the_small_and_never_the_solid) {
    scene_fixture g = fixture_of("tangle", (spx_rect){0, 0, 32, 32}, 1, 0);
    const spx_packed_bin *whole = grow_bin(&g, (spx_bin_id){0, 0, SPX_SET_PLANTS});
    spx_instances all = read_packed_bin(&g, whole);
    for (uint32_t lod = 1; lod <= SPX_MAX_LOD; lod++) {
        const spx_packed_bin *level =
            spx_packed_bin_derive(g.scene->land.plan, whole, lod, SPX_BIN_PACKED);
        spx_instances kept = read_packed_bin(&g, level);
        for (size_t i = 0; i < all.count; i++) {
            const spx_species *species = kind_of(&g, &all.items[i])->species;
            double size_m = SPX_MAX(species->height_m, 2 * species->crown_m) * all.items[i].scale /
                            SPX_SCALE_ONE;
            expect(!find_instance(kept, &all.items[i]) ==
                       (!species->solid && size_m < spx_lod_least_size_m(lod)),
                   "%s at level %u", id_of(&g, &all.items[i]).text, lod);
        }
        spx_free(kept.items);
        spx_release(level);
    }
    ck_assert(whole->counts[SPX_MAX_LOD] > 0 && whole->counts[SPX_MAX_LOD] < whole->counts[0] / 4);
    spx_free(all.items);
    spx_release(whole);
    fixture_free(&g);
}
END_TEST

/* As a share of what full density gives. */
static double cover_of(const scene_fixture *g, spx_rect rect) {
    spx_instances all = grow(g, SPX_GRASS_BIT);
    double count = (double)count_within(all, rect);
    spx_free(all.items);
    return count / (20 * (rect.x1 - rect.x0) * (rect.z1 - rect.z0));
}

TEST(grass_follows_its_link_except_where_painted_by_hand) {
    const spx_rect west = {-16, -16, 0, 16}, east = {0, -16, 16, 16};
    add_biome("lawn", LAWN, 200000);
    scene_fixture g = fixture_of("lawn", spx_rect_span(west, east), 0.5, 0);
    spx_instances linked = grow(&g, SPX_GRASS_BIT);
    ck_assert_double_eq_tol(cover_of(&g, west), 0.5, 0.02);

    edit(&g, PAINT, NULL, "{'layer':'grass','fill':{'rect':[0,-16,16,16]},'value':0.2}");
    edit(&g, PAINT, NULL, "{'layer':'vegetation','fill':{},'mode':'erase'}");
    ck_assert_double_eq(cover_of(&g, west), 0);
    ck_assert_double_eq_tol(cover_of(&g, east), 0.2, 0.02);

    edit(&g, PAINT, NULL, "{'layer':'vegetation','fill':{},'value':0.5}");
    edit(&g, PAINT, NULL, "{'layer':'grass','fill':{'rect':[-16,-16,0,16]},'mode':'erase'}");
    ck_assert_double_eq(cover_of(&g, west), 0);
    ck_assert_double_eq_tol(cover_of(&g, east), 0.2, 0.02);

    edit(&g, PAINT, NULL, "{'layer':'grass','fill':{},'mode':'reset'}");
    expect_same(&g, linked, grow(&g, SPX_GRASS_BIT));
    ck_assert_uint_eq(g.scene->maps.count, 1);

    edit(&g, PAINT, NULL, "{'layer':'grass','fill':{},'value':1,'strength':0.5}");
    ck_assert_double_eq_tol(cover_of(&g, west), 0.75, 0.02);
    edit(&g, PAINT, NULL, "{'layer':'vegetation','fill':{},'mode':'erase'}");
    ck_assert_double_eq_tol(cover_of(&g, west), 0.5, 0.02);
    spx_free(linked.items);
    fixture_free(&g);
}
END_TEST

TEST(a_layer_thins_those_it_replaces_and_their_linked_grass) {
    const spx_rect rect = {0, 0, 32, 32};
    add_biome("lawn", LAWN, 200000);
    add_biome("bare", "{'species':[]}");
    scene_fixture g = fixture_of("lawn", rect, 0.8, 0);
    edit(&g, PUT_LAYER, "creek", "{'biome':'bare','replaces':['vegetation','grass']}");
    edit(&g, PAINT, NULL, "{'layer':'creek','fill':{},'value':0.5}");
    ck_assert_double_eq_tol(cover_of(&g, rect), 0.4, 0.02);
    edit(&g, PUT_LAYER, "creek", "{'replaces':['vegetation']}");
    edit(&g, PAINT, NULL, "{'layer':'creek','fill':{}}");
    ck_assert_double_eq(cover_of(&g, rect), 0);
    edit(&g, DELETE_LAYER, "creek", "{}");
    ck_assert_double_eq_tol(cover_of(&g, rect), 0.8, 0.02);
    fixture_free(&g);
}
END_TEST

TEST(a_clearing_thins_grass_across_its_soft_edge) {
    add_biome("lawn", LAWN, 200000);
    scene_fixture g = fixture_of("lawn", (spx_rect){0, 0, 16, 64}, 1, 0);
    edit(&g, PUT_OBJECT, "wall",
         "{'rect':[-9,-9,2,99],'margin':{'grass':2,'canopy':9},'soft_edge':8}");
    ck_assert_double_eq(cover_of(&g, (spx_rect){0, 0, 4, 64}), 0);
    ck_assert_double_eq_tol(cover_of(&g, (spx_rect){4, 0, 8, 64}), 0.1875, 0.02);
    ck_assert_double_eq_tol(cover_of(&g, (spx_rect){8, 0, 12, 64}), 0.8125, 0.02);
    ck_assert_double_eq_tol(cover_of(&g, (spx_rect){12, 0, 16, 64}), 1, 0.02);
    fixture_free(&g);
}
END_TEST
