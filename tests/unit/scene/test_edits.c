/* Paint, imports and layers, as they change a scene's maps. */
#include "samples.h"

static scene_fixture empty_fixture(double cell_m) {
    add_biome("bare", "{'species':[]}");
    scene_fixture g = {0};
    edit(&g, CREATE, NULL, "{'biome':'bare','rect':[-48,-48,48,48],'cell':%f}", cell_m);
    return g;
}

static int cell_at(scene_fixture *g, int32_t x, int32_t z) {
    uint16_t cell;
    int layer = spx_plan_layer(g->scene->land.plan, "vegetation");
    expect(!spx_land_read_painted(&g->scene->land, &memory_tiles, layer, &(spx_probe){&x, &z, 1, 1},
                                  &cell, &g->problem),
           "%s", g->problem.detail);
    return cell;
}

TEST(operations_apply_in_order_and_are_clipped_to_the_scene) {
    scene_fixture g = empty_fixture(1);
    edit(&g, PAINT, NULL,
         "[{'layer':'vegetation','fill':{'rect':[-99,0,9,9]},'value':0.5},"
         "{'layer':'vegetation','fill':{'rect':[0,0,5,5]},'value':0.25,'mode':'add'},"
         "{'layer':'vegetation','fill':{'rect':[3,0,9,9]},'strength':0.5,'mode':'erase'}]");
    ck_assert_int_eq(cell_at(&g, -49, 0), 0);
    ck_assert_int_eq(cell_at(&g, -48, 0), 32768);
    ck_assert_int_eq(cell_at(&g, 0, 0), 49152);
    ck_assert_int_eq(cell_at(&g, 3, 0), 16384);
    ck_assert_int_eq(cell_at(&g, 8, 8), 0);
    spx_rect dirty = spx_rect_grow((spx_rect){-48, 0, 9, 9}, spx_land_reach_m(&g.scene->land));
    ck_assert(spx_rect_covers(dirty, g.dirty) && spx_rect_covers(g.dirty, dirty));
    edit(&g, PAINT, NULL, "{'layer':'vegetation','fill':{},'mode':'erase'}");
    ck_assert_uint_eq(g.scene->maps.count, 0);
    fixture_free(&g);
}
END_TEST

TEST(one_bad_operation_refuses_the_whole_array) {
    static const struct {
        const char *operation;
        spx_err code;
        const char *pointer, *words;
    } cases[] = {
        {"'layer':'vegetaton','fill':{}", SPX_ERR_UNKNOWN_LAYER, "/1/layer", "vegetation"},
        {"'layer':'vegetation','fill':{},'mode':'reset'", SPX_ERR_INVALID_VALUE, "/1/mode",
         "erase"},
        {"'layer':'grass','fill':{},'valeu':1", SPX_ERR_UNKNOWN_FIELD, "/1/valeu", "value"},
        {"'layer':'grass','stroke':{'points':[[1,2,3,4]],'radius':1}", SPX_ERR_INVALID_VALUE,
         "/1/stroke/points/0", "pressure"},
        {"'layer':'grass','fill':{'box':{'center':[0,0],'size':[1,2,3]}}", SPX_ERR_INVALID_VALUE,
         "/1/fill/box/size", ""},
    };
    scene_fixture g = empty_fixture(1);
    for (size_t i = 0; i < SPX_COUNT(cases); i++) {
        try_edit(&g, PAINT, NULL, "[{'layer':'vegetation','fill':{}},{%s}]", cases[i].operation);
        assert_problem(&g.problem, cases[i].code, cases[i].pointer, cases[i].words);
    }
    edit(&g, RESHAPE, NULL, "{'rect':[0,0,20000,20000]}");
    try_edit(&g, PAINT, NULL, "{'layer':'grass','fill':{}}");
    assert_problem(&g.problem, SPX_ERR_LIMIT_EXCEEDED, "", "paint_cells");
    fixture_free(&g);
}
END_TEST

TEST(smoothing_ramps_an_edge_across_tiles_and_keeps_the_scenes_border) {
    scene_fixture g = empty_fixture(1);
    edit(&g, PAINT, NULL,
         "[{'layer':'vegetation','fill':{'rect':[0,-48,48,48]}},"
         "{'layer':'vegetation','fill':{},'mode':'smooth','blur':2}]");
    for (int x = -48; x < 48; x++) {
        int fifths = (int)spx_clamp(x + 3, 0, 5);
        ck_assert_int_eq(cell_at(&g, x, 47), SPX_FULL * fifths / 5);
    }
    fixture_free(&g);
}
END_TEST

TEST_ROUNDS(a_density_image_of_one_pixel_a_cell_is_kept_exactly, 3) {
    static const double cells_m[] = {1, 0.7, 0.3};
    static float samples[322 * 322];
    scene_fixture g = empty_fixture(cells_m[_i]);
    spx_box cells = spx_scene_cells(g.scene);
    test_random random = {1};
    for (size_t i = 0; i < spx_box_area(cells); i++) {
        samples[i] = (float)random_below(&random, SPX_FULL + 1);
    }
    spx_raster raster = {
        samples,   cells.x1 - cells.x0, cells.z1 - cells.z0, .rect = g.scene->land.rect,
        .high = 1, .full = SPX_FULL};
    assert_ok(try_import(&g, "vegetation", &raster), &g.problem);
    for (int32_t z = cells.z0; z < cells.z1; z += 7) {
        for (int32_t x = cells.x0; x < cells.x1; x++) {
            expect(cell_at(&g, x, z) == samples[spx_box_index(cells, x, z)], "at %d, %d", x, z);
        }
    }
    fixture_free(&g);
}
END_TEST

TEST(a_cell_takes_the_mean_of_the_pixels_on_it) {
    scene_fixture g = empty_fixture(1);
    const float samples[] = {1, 0.5f, 0};
    spx_raster raster = {samples, 3, 1, .flip_x = true, .rect = {-1, 0, 1, 1}};
    assert_ok(try_import(&g, "vegetation", &raster), &g.problem);
    ck_assert_double_eq_tol(cell_at(&g, -1, 0), SPX_FULL / 6.0, 1);
    ck_assert_double_eq_tol(cell_at(&g, 0, 0), SPX_FULL * 5 / 6.0, 1);
    ck_assert_int_eq(cell_at(&g, 1, 0), 0);
    fixture_free(&g);
}
END_TEST

TEST(terrain_replaces_the_heightmaps_it_covers_and_dirties_what_it_may_change) {
    scene_fixture g = empty_fixture(1);
    lay_hills(&g, (spx_rect){0, 0, 8, 8}, 3);
    ck_assert(spx_rect_covers(g.dirty, g.scene->land.rect));
    lay_hills(&g, g.scene->land.rect, 3);
    ck_assert_uint_eq(g.scene->land.terrain.count, 1);
    lay_hills(&g, (spx_rect){0, 0, 8, 8}, 3);
    ck_assert_uint_eq(g.scene->land.terrain.count, 2);
    ck_assert(spx_rect_covers((spx_rect){-2, -2, 10, 10}, g.dirty));
    const float peak = 2e5f;
    try_import(&g, NULL, &(spx_raster){&peak, 1, 1, .rect = {0, 0, 1, 1}});
    assert_problem(&g.problem, SPX_ERR_LIMIT_EXCEEDED, "", "height");
    edit(&g, DELETE_TERRAIN, NULL, "{}");
    ck_assert(g.scene->land.terrain.count == 0 && g.scene->maps.count == 0);
    ck_assert(spx_rect_covers(g.dirty, g.scene->land.rect));
    fixture_free(&g);
}
END_TEST

TEST(layers_that_would_not_fit_together_are_refused) {
    scene_fixture g = empty_fixture(1);
    try_edit(&g, DELETE_LAYER, "vegetation", "{}");
    assert_problem(&g.problem, SPX_ERR_CONFLICT, "", "follows");
    try_edit(&g, PUT_LAYER, "grass", "{'replaces':['vegetation']}");
    assert_problem(&g.problem, SPX_ERR_INVALID_VALUE, "/replaces/0", "grows last");
    try_edit(&g, PUT_LAYER, "more", "{'link':'grass'}");
    assert_problem(&g.problem, SPX_ERR_INVALID_VALUE, "/link", "vegetation layer");
    try_edit(&g, PUT_LAYER, "grass", "{'kind':'vegetation'}");
    assert_problem(&g.problem, SPX_ERR_CONFLICT, "/kind", "other kind");
    for (int i = 2; i < SPX_MAX_LAYERS; i++) {
        edit(&g, PUT_LAYER, spx_hash_hex((uint64_t)i).text, "{'biome':'bare'}");
    }
    try_edit(&g, PUT_LAYER, "more", "{'biome':'bare'}");
    assert_problem(&g.problem, SPX_ERR_LIMIT_EXCEEDED, "", "layers");
    fixture_free(&g);
}
END_TEST

TEST(a_scene_keeps_its_copy_of_a_biome_until_it_is_renewed) {
    scene_fixture g = empty_fixture(1);
    add_biome("bare", "{'species':[{'id':'a','stratum':'shrub','per_hectare':0}]}");
    edit(&g, PUT_LAYER, "vegetation", "{'biome':'bare'}");
    edit(&g, RENEW, NULL, "{'update_biomes':false}");
    ck_assert(g.scene->land.plan->kind_count == 0 && spx_rect_is_empty(g.dirty));
    edit(&g, RENEW, NULL, "{}");
    ck_assert(g.scene->land.plan->kind_count == 1 && spx_rect_covers(g.dirty, g.scene->land.rect));
    fixture_free(&g);
}
END_TEST

TEST_ROUNDS(a_mask_on_the_edges_of_odd_cells_covers_only_its_own, 3) {
    static const double cells_m[] = {0.3, 0.7, 1.1};
    const double cell_m = cells_m[_i];
    scene_fixture g = {0};
    edit(&g, CREATE, NULL, "{'biome': 'reference', 'rect': [-60, -60, 60, 60], 'cell': %g}",
         cell_m);
    const float white = 1;
    for (int side = 1; side <= 40; side++) {
        /* As a person would type it, which is not the product of the two doubles. */
        double edge_m = round(side * cell_m * 10) / 10;
        spx_raster mask = {&white, 1, 1, .rect = {-edge_m, -edge_m, edge_m, edge_m}};
        assert_ok(try_import(&g, "vegetation", &mask), &g.problem);
        double touched_m = g.dirty.x1 - g.dirty.x0 - 2 * spx_land_reach_m(&g.scene->land);
        ck_assert_double_eq_tol(touched_m, 2 * edge_m, 1e-6);
    }
    fixture_free(&g);
}
