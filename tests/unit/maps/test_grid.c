/* Grids, tiles and maps. */
#include "core/maps/map.h"
#include "support.h"

enum { SPAN = 40, VERSIONS = 6 };

typedef struct version {
    spx_grid grid;
    uint64_t cells[SPAN][SPAN];
} version;

/* Spreads a small model over every level of the tree, out to both ends. */
static int32_t spread(int index) {
    static const int32_t starts[] = {-SPX_GRID_EXTENT, -517, -5, SPX_GRID_EXTENT - 10};
    return starts[index / 10] + index % 10;
}

static bool add_up(void *user, int32_t x, int32_t z, spx_slot slot) {
    *(uint64_t *)user += spx_hash_at(slot.key.low, x, z);
    return true;
}

static void expect_as_modelled(const version *v, spx_box box) {
    uint64_t expected = 0, visited = 0;
    for (int i = 0; i < SPAN * SPAN; i++) {
        int32_t x = spread(i % SPAN), z = spread(i / SPAN);
        uint64_t cell = v->cells[i / SPAN][i % SPAN];
        expect(spx_grid_get(v->grid, x, z).key.low == cell, "at %d, %d", x, z);
        expected += cell && spx_box_has(box, x, z) ? spx_hash_at(cell, x, z) : 0;
    }
    spx_grid_visit(v->grid, box, add_up, &visited);
    ck_assert_uint_eq(visited, expected);
}

TEST(copies_of_a_grid_never_see_each_others_changes) {
    static version versions[VERSIONS];
    test_random random = {1};
    for (int step = 0; step < 20000; step++) {
        version *v = &versions[random_below(&random, VERSIONS)];
        if (step % 500 == 0) {
            version copy = versions[random_below(&random, VERSIONS)];
            copy.grid = spx_grid_copy(copy.grid);
            spx_grid_free(&v->grid);
            *v = copy;
        }
        int i = random_below(&random, SPAN), j = random_below(&random, SPAN);
        v->cells[j][i] = (uint64_t)random_below(&random, 3);
        expect(spx_grid_set(&v->grid, spread(i), spread(j), (spx_slot){.key = {v->cells[j][i], 0}}),
               "out of memory");
    }
    for (int i = 0; i < VERSIONS; i++) {
        expect_as_modelled(&versions[i], spx_box_grow(SPX_GRID_ALL, 9));
        expect_as_modelled(&versions[i], (spx_box){-512, -513, 1, 0});
        spx_grid_free(&versions[i].grid);
    }
}
END_TEST

TEST(an_emptied_grid_lets_go_of_everything) {
    spx_tile *tile = spx_tile_new(2);
    spx_grid grid = {0};
    ck_assert(spx_grid_set(&grid, -9, 700, (spx_slot){.shared = tile}));
    ck_assert(!spx_shared_is_sole(tile));
    ck_assert_ptr_null(spx_grid_get(grid, -9 + 2 * SPX_GRID_EXTENT, 700).shared);
    ck_assert(spx_grid_set(&grid, -9, 700, (spx_slot){0}));
    ck_assert(!grid.root && spx_shared_is_sole(tile));
    spx_release(tile);
}
END_TEST

static spx_tile_key random_tile(test_random *random, int least,
                                uint16_t cells[static SPX_TILE_CELLS]) {
    for (int i = 0; i < SPX_TILE_CELLS; i++) {
        cells[i] = (uint16_t)(least + random_below(random, SPX_FULL + 1 - least));
    }
    spx_problem problem = {0};
    spx_tile_key key;
    assert_ok(spx_tile_put(&memory_tiles, cells, sizeof *cells, &key, &problem), &problem);
    return key;
}

static double blended(spx_blend blend, double cell, double coverage, double target) {
    if (blend == SPX_BLEND_TOWARDS) {
        return cell + (target - cell) * coverage;
    }
    return spx_clamp(cell + (blend == SPX_BLEND_ADD ? 1 : -1) * target * coverage, 0, SPX_FULL);
}

TEST_ROUNDS(blends_are_within_one_step_of_real_arithmetic, 3) {
    test_random random = {2};
    uint16_t cells[SPX_TILE_CELLS], coverage[SPX_TILE_CELLS], target[SPX_TILE_CELLS];
    spx_tile_key key = random_tile(&random, 0, cells), covering = random_tile(&random, 0, coverage);
    spx_tile_effect effect = {(spx_blend)_i, covering, random_tile(&random, 0, target)};
    spx_problem problem = {0};
    const spx_tile *tile;
    assert_ok(spx_tile_apply(&memory_tiles, key, effect, &key, &problem), &problem);
    assert_ok(spx_tile_get(&memory_tiles, key, sizeof *cells, &tile, &problem), &problem);
    for (int i = 0; i < SPX_TILE_CELLS; i++) {
        double exact = blended(effect.blend, cells[i], (double)coverage[i] / SPX_FULL, target[i]);
        expect(fabs(((const uint16_t *)tile->cells)[i] - exact) < 1, "cell %d", i);
    }
    spx_release(tile);
    ck_assert_int_eq(spx_tile_get(&memory_tiles, key, sizeof(float), &tile, &problem),
                     SPX_ERR_DAMAGED);
}
END_TEST

TEST_ROUNDS(repeated_light_strokes_arrive_exactly, 3) {
    static const uint32_t targets[] = {0, SPX_FULL, SPX_FULL}, ends[] = {0, SPX_FULL, 0};
    test_random random = {3};
    uint16_t cells[SPX_TILE_CELLS];
    spx_tile_key key = random_tile(&random, 0, cells);
    spx_tile_effect effect = {(spx_blend)_i, random_tile(&random, SPX_FULL / 5, cells),
                              spx_tile_constant(targets[_i])};
    spx_problem problem = {0};
    for (int stroke = 0; stroke < 60; stroke++) {
        assert_ok(spx_tile_apply(&memory_tiles, key, effect, &key, &problem), &problem);
    }
    ck_assert(spx_tile_is(key, ends[_i]));
}
END_TEST

TEST(a_map_reads_across_tiles_with_gaps_and_repeats) {
    test_random random = {4};
    uint16_t cells[SPX_TILE_CELLS], out[3][6];
    spx_grid map = {0};
    ck_assert(spx_grid_set(&map, -1, -1, (spx_slot){.key = random_tile(&random, 0, cells)}));
    ck_assert(spx_grid_set(&map, 0, -1, (spx_slot){.key = spx_tile_constant(77)}));
    const int32_t columns[] = {-65, -64, -64, -62, -1, 0}, rows[] = {-64, -1, 0};
    spx_problem problem = {0};
    assert_ok(spx_map_read(map, &memory_tiles, &(spx_probe){columns, rows, 6, 3}, out[0], &problem),
              &problem);
    const uint16_t *last = &cells[63 * 64];
    const uint16_t expected[3][6] = {{0, cells[0], cells[0], cells[2], cells[63], 77},
                                     {0, last[0], last[0], last[2], last[63], 77}};
    ck_assert_mem_eq(out, expected, sizeof out);
    ck_assert(spx_map_is_painted(map, (spx_box){63, -1, 99, 9}));
    ck_assert(!spx_map_is_painted(map, (spx_box){-99, 0, 99, 9}));
    spx_grid_free(&map);
}
END_TEST

TEST_ROUNDS(a_blur_is_the_mean_of_a_square, 3) {
    static uint16_t around[9 * SPX_TILE_CELLS];
    int radius = (const int[]){1, 7, 64}[_i], stride = SPX_TILE_SIDE + 2 * radius,
        span = 2 * radius + 1;
    test_random random = {5};
    for (int i = 0; i < stride * stride; i++) {
        around[i] = (uint16_t)random_bits(&random);
    }
    uint16_t out[SPX_TILE_CELLS];
    spx_map_blur(around, radius, out);
    for (int i = 0; i < SPX_TILE_CELLS; i += 21) {
        double sum = 0;
        for (int k = 0; k < span * span; k++) {
            int row = i / SPX_TILE_SIDE + k / span;
            sum += around[row * stride + i % SPX_TILE_SIDE + k % span];
        }
        expect(fabs(out[i] - sum / span / span) <= 0.5, "cell %d", i);
    }
}
END_TEST
