/* Outlines, and the coverage of brushes. */
#include "core/maps/brush.h"
#include "support.h"

enum { HALF = 96, SIDE = 2 * HALF };

/* The cells around an origin, which is on a cell's corner. */
typedef struct canvas {
    spx_box cells;
    uint16_t coverage[SIDE * SIDE];
    size_t covered, counted;
} canvas;

static spx_err copy_tile(void *user, int32_t tile_x, int32_t tile_z, spx_box covered,
                         uint16_t coverage[static SPX_TILE_CELLS]) {
    canvas *c = user;
    spx_box tile = spx_box_of_square(tile_x, tile_z, SPX_TILE_BITS);
    for (int32_t z = tile.z0; z < tile.z1; z++) {
        for (int32_t x = tile.x0; x < tile.x1; x++) {
            uint16_t cell = coverage[spx_box_index(tile, x, z)];
            if (cell) {
                expect(spx_box_has(covered, x, z) && spx_box_has(c->cells, x, z), "at %d, %d", x,
                       z);
                uint16_t *at = &c->coverage[spx_box_index(c->cells, x, z)];
                *at = SPX_MAX(*at, cell);
                c->covered++;
            }
        }
    }
    return SPX_OK;
}

/* Adds to the canvas, in cells of 0.5 m. Frees the JSON. */
static void cover(canvas *c, spx_json json) {
    spx_brush brush;
    assert_ok(spx_brush_read(json, spx_box_rect(c->cells, 0.5), &brush), json.problem);
    assert_ok(spx_brush_cover(&brush, 0.5, c->cells, copy_tile, c, json.problem), json.problem);
    spx_brush_cost cost = {0}, endless = {HUGE_VAL, HUGE_VAL};
    assert_ok(spx_brush_weigh(&brush, 0.5, c->cells, endless, &cost, json.problem), json.problem);
    c->counted = (size_t)cost.cells;
    spx_brush_free(&brush);
    spx_json_free(&json);
}

static canvas *new_canvas(int origin_m) {
    canvas *c = spx_alloc(1, sizeof *c);
    expect(c, "out of memory");
    c->cells =
        spx_box_grow((spx_box){2 * origin_m, 2 * origin_m, 2 * origin_m, 2 * origin_m}, HALF);
    return c;
}

/* Legs `first` up to `end` of a path of [x, z, pressure], each cut into so many steps. */
static void stroke(canvas *c, double path[][3], int first, int end, int steps, const char *more) {
    spx_buffer points = {0};
    for (int i = first * steps; i <= end * steps; i++) {
        const double *a = path[i / steps], *b = path[(i + steps - 1) / steps];
        double t = (double)(i % steps) / steps;
        spx_buffer_printf(&points, "%s[%.17g,%.17g,%.17g]", points.size ? "," : "",
                          a[0] + (b[0] - a[0]) * t, a[1] + (b[1] - a[1]) * t,
                          a[2] + (b[2] - a[2]) * t);
    }
    spx_problem problem = {0};
    cover(c, quoted_json(&problem, "{'layer':'a','stroke':{'radius':9,'points':[%s]}%s}",
                         spx_buffer_text(&points), more));
    spx_buffer_free(&points);
}

TEST_ROUNDS(a_stroke_is_the_same_however_it_is_sampled_or_cut, 16) {
    enum { LEGS = 4 };
    test_random random = {(uint64_t)_i};
    int origin_m = _i & 4 ? -100000 : 0;
    double path[LEGS + 1][3];
    for (int i = 0; i <= LEGS; i++) {
        /* Round numbers put cells exactly on the stroke's edge. */
        for (int axis = 0; axis < 2; axis++) {
            double offset_m = random_between(&random, -35, 35) / (i == 2 ? 1 : 1 + _i % 3);
            path[i][axis] = origin_m + (_i & 8 ? floor(offset_m) + 0.25 : offset_m);
        }
        path[i][2] = _i & 1 ? random_below(&random, 5) / 4.0 : 1;
    }
    const char *more = _i & 2 ? ",'soft_edge':0" : ",'strength':0.7";
    canvas *coarse = new_canvas(origin_m), *fine = new_canvas(origin_m),
           *cut = new_canvas(origin_m);
    stroke(coarse, path, 0, LEGS, 1, more);
    stroke(fine, path, 0, LEGS, 97, more);
    stroke(cut, path, 0, 1, 3, more);
    stroke(cut, path, 1, LEGS, 10, more);
    ck_assert(coarse->covered > 200 && coarse->counted >= coarse->covered);
    for (int i = 0; i < SIDE * SIDE; i++) {
        expect(coarse->coverage[i] == fine->coverage[i] && coarse->coverage[i] == cut->coverage[i],
               "cell %d is %d, %d or %d", i, coarse->coverage[i], fine->coverage[i],
               cut->coverage[i]);
    }
    spx_free(coarse);
    spx_free(fine);
    spx_free(cut);
}
END_TEST

TEST(fills_cover_their_area_and_rects_are_half_open) {
    static const struct {
        const char *fill;
        double area_m2, tolerance_m2;
    } cases[] = {
        {"", 96 * 96, 0.1},
        {"'rect':[-3.25,0.25,6.75,5.25]", 50, 0.1},
        {"'rect':[40,40,900,900]", 64, 0.1},
        {"'circle':{'center':[1,2],'radius':30}", SPX_PI * 900, 6},
        {"'box':{'center':[0,0],'size':[40,10],'yaw':25}", 400, 3},
        {"'polygon':[[-20,-20],[20,20],[20,-20],[-20,20]]", 800, 1},
        {"'path':{'points':[[-20,0],[20,0]],'width':10}", 400 + SPX_PI * 25, 3},
    };
    for (size_t i = 0; i < SPX_COUNT(cases); i++) {
        spx_problem problem = {0};
        canvas *c = new_canvas(0);
        cover(c, quoted_json(&problem, "{'layer':'a','fill':{%s}}", cases[i].fill));
        ck_assert_double_eq_tol((double)c->covered / 4, cases[i].area_m2, cases[i].tolerance_m2);
        spx_free(c);
    }
}
END_TEST

TEST(a_soft_edge_rises_inwards_to_the_strength) {
    spx_problem problem = {0};
    canvas *c = new_canvas(0);
    cover(c, quoted_json(&problem, "{'layer':'a','fill':{'rect':[0.25,-40,40,40]},'soft_edge':4,"
                                   "'strength':0.5}"));
    const uint16_t *row = &c->coverage[spx_box_index(c->cells, 0, 0)];
    ck_assert(row[-1] == 0 && row[0] == 0 && row[2] == 5120 && row[4] == 16384 && row[8] == 32768);
    spx_free(c);
}
END_TEST

/* By discs a short step apart, and by the angle that the edges turn through. */
static double depth_by_brute_force(const spx_shape *shape, spx_point at) {
    enum { STEPS = 400 };
    double best = -HUGE_VAL, turned = 0;
    for (size_t i = 0; i < shape->count - !shape->is_polygon; i++) {
        spx_vertex a = shape->vertices[i], b = shape->vertices[(i + 1) % shape->count];
        double ax = a.x - at.x, az = a.z - at.z, bx = b.x - at.x, bz = b.z - at.z;
        turned += atan2(ax * bz - az * bx, ax * bx + az * bz);
        for (int step = 0; step <= STEPS; step++) {
            double t = (double)step / STEPS, x = ax + (bx - ax) * t, z = az + (bz - az) * t;
            best = fmax(best, a.radius_m + (b.radius_m - a.radius_m) * t - sqrt(x * x + z * z));
        }
    }
    return shape->is_polygon && spx_round(turned / (2 * SPX_PI)) % 2 ? -best : best;
}

TEST_ROUNDS(outlines_agree_with_brute_force_however_they_are_narrowed, 6) {
    test_random random = {(uint64_t)_i};
    spx_vertex vertices[14];
    spx_shape shape = {.is_polygon = _i % 2, vertices, SPX_COUNT(vertices)};
    for (size_t i = 0; i < shape.count; i++) {
        vertices[i].x = random_between(&random, -12, 12);
        vertices[i].z = random_between(&random, -12, 12);
        vertices[i].radius_m = shape.is_polygon ? 0 : random_between(&random, 0, 1 + 2 * _i);
    }
    vertices[5] = vertices[4];
    spx_outline whole = spx_outline_of(&shape, -3, 2);
    for (int i = 0; i < 600; i++) {
        spx_point at;
        at.x = random_between(&random, -22, 22);
        at.z = random_between(&random, -22, 22);
        double depth_m = spx_outline_depth(&whole, at);
        expect(fabs(depth_m - spx_clamp(depth_by_brute_force(&shape, at), -3, 2)) < 0.05,
               "point %d", i);
        spx_arena arena = {0};
        spx_outline outline = whole;
        for (int side_m = 16; side_m >= 1; side_m /= 2) {
            spx_outline wide = outline;
            spx_box square = spx_rect_squares(spx_rect_around(at, 1e-9), side_m);
            expect(spx_outline_narrow(&wide, spx_box_rect(square, side_m), &arena, &outline) &&
                       spx_outline_depth(&outline, at) == depth_m,
                   "point %d in a square of %d m", i, side_m);
        }
        spx_arena_free(&arena);
    }
}
END_TEST

TEST_ROUNDS(narrowing_keeps_few_edges_of_a_fine_curve_or_a_star_and_changes_no_depth, 4) {
    enum { COUNT = 2000, POINTS = 300 };
    test_random random = {(uint64_t)_i};
    static spx_vertex vertices[COUNT];
    spx_shape shape = {.is_polygon = _i >= 2, vertices, COUNT};
    for (int i = 0; i < COUNT; i++) {
        double turns = (double)i / COUNT, out_m = _i == 3 && i % 2 ? 30 : 100;
        double radius_m = _i == 0 ? 80 : 60 + 20 * spx_sin_turns(3 * turns);
        vertices[i] = (spx_vertex){out_m * spx_cos_turns(turns), out_m * spx_sin_turns(turns),
                                   shape.is_polygon ? 0 : radius_m};
    }
    spx_outline whole = spx_outline_of(&shape, -200, 200);
    size_t kept = 0;
    for (int i = 0; i < POINTS; i++) {
        spx_point at;
        at.x = random_between(&random, -150, 150);
        at.z = random_between(&random, -150, 150);
        spx_arena arena = {0};
        spx_outline outline = whole;
        for (int side_m = 64; side_m >= 1; side_m /= 2) {
            spx_outline wide = outline;
            spx_box square = spx_rect_squares(spx_rect_around(at, 1e-9), side_m);
            expect(spx_outline_narrow(&wide, spx_box_rect(square, side_m), &arena, &outline) &&
                       spx_outline_depth(&outline, at) == spx_outline_depth(&whole, at),
                   "point %d in a square of %d m", i, side_m);
        }
        kept += outline.near_count + outline.crossed_count;
        spx_arena_free(&arena);
    }
    ck_assert_uint_lt(kept / POINTS, 30);
}
END_TEST
