/* Settings alone span real, mapped stands. docs/stands.md shows these figures. */
#include <stdio.h>
#include <stdlib.h>

#include "core/base/json_copy.h"
#include "measure.h"
#include "scene_fixture.h"

enum { STANDS = 12, SAMPLE = 10000 };

typedef struct stand {
    spx_name name;
    double per_hectare, clark_evans;
    double width_m, height_m; /* both 0 if its window is a polygon */
} stand;

/* Also shelves its settings, as "stand". */
static stand read_stand(size_t index) {
    spx_problem problem = {0};
    spx_buffer text = read_test_file(SPX_SOURCE_DIR "/tests/unit/scene", "stands.json");
    spx_buffer species = {0};
    spx_json all;
    assert_ok(spx_json_parse(text.data, text.size, &all, &problem), &problem);
    spx_json_array(all, STANDS, STANDS);
    stand s = {0};
    SPX_JSON_EACH (item, &all) {
        if (item.index == index) {
            double window[2] = {0};
            spx_json_numbers(spx_json_at(&item, "window"), 2, 0, 1000, window);
            s = (stand){spx_json_name(spx_json_need(&item, "stand")),
                        spx_json_number(spx_json_need(&item, "per_hectare"), 0, 1e6, 0),
                        spx_json_number(spx_json_need(&item, "clark_evans"), 0, 2, 0), window[0],
                        window[1]};
            spx_put_json(&species, NULL, spx_json_need(&item, "species"));
        }
    }
    assert_ok(problem.code, &problem);
    add_biome("stand", "{'species':[%s]}", spx_buffer_text(&species));
    spx_json_free(&all);
    spx_buffer_free(&species);
    spx_buffer_free(&text);
    return s;
}

TEST_ROUNDS(settings_match_the_density_and_pattern_of_a_real_stand, STANDS) {
    stand real = read_stand((size_t)_i);
    double half_m = sqrt(SAMPLE / real.per_hectare * SPX_M2_PER_HECTARE) / 2;
    spx_rect window = spx_rect_around((spx_point){0}, half_m);
    scene_fixture g = fixture_of("stand", spx_rect_grow(window, half_m / 10), 1, 1);
    spx_instances all = grow(&g, SPX_ALL_SETS);
    double per_hectare = (double)count_within(all, window) / SAMPLE * real.per_hectare;
    double r = clark_evans(all, window);
    printf("%s: %.0f a hectare, R %.2f\n", real.name.text, per_hectare, r);
    fflush(stdout);
    ck_assert_double_eq_tol(per_hectare / real.per_hectare, 1, 0.1);
    ck_assert_double_eq_tol(r, real.clark_evans, 0.1);
    spx_free(all.items);
    fixture_free(&g);
}
END_TEST

TEST_ROUNDS(settings_span_clumped_to_even, 2) {
    add_biome("stand", "{'species':[{'id':'a','stratum':'canopy','per_hectare':1000,%s}]}",
              _i ? "'spacing':1.85" : "'clump':{'count':10,'radius':1.6}");
    scene_fixture g = fixture_of("stand", spx_rect_around((spx_point){0}, 110), 1, 1);
    spx_instances all = grow(&g, SPX_ALL_SETS);
    spx_rect window = spx_rect_around((spx_point){0}, 100);
    double r = clark_evans(all, window);
    ck_assert_double_eq_tol((double)count_within(all, window), 4000, 400);
    ck_assert_msg(_i ? r >= 1.4 : r <= 0.5, "R is %.3f", r);
    spx_free(all.items);
    fixture_free(&g);
}
END_TEST

/* The first two columns of a file, in its order. */
static spx_instances read_points(const char *name, const char *suffix, double scale) {
    char file[128];
    snprintf(file, sizeof file, "stems/%s%s.csv", name, suffix);
    spx_buffer text = read_test_file(test_data_folder(), file);
    spx_instances points = {0};
    for (char *at = (char *)text.data; (at = strchr(at, '\n')) && at[1];) {
        double x = strtod(at + 1, &at), z = strtod(at + 1, &at);
        spx_instance point = {.x = spx_round(x * scale * SPX_LATTICE),
                              .z = spx_round(z * scale * SPX_LATTICE)};
        expect(SPX_PUSH(&points, point), "out of memory");
    }
    spx_buffer_free(&text);
    return points;
}

static double polygon_area_m2(const char *name) {
    spx_instances corners = read_points(name, "_window", 1);
    double twice_m2 = 0;
    for (size_t i = 0; i < corners.count; i++) {
        spx_point a = root_of(&corners.items[i]),
                  b = root_of(&corners.items[(i + 1) % corners.count]);
        twice_m2 += a.x * b.z - b.x * a.z;
    }
    spx_free(corners.items);
    return fabs(twice_m2) / 2;
}

TEST_ROUNDS_UNLESS(the_real_stands_figures_follow_from_their_maps, STANDS, lacks_test_data) {
    const double scale = 100; /* so that the lattice is finer than the maps */
    stand real = read_stand((size_t)_i);
    spx_instances stems = read_points(real.name.text, "", scale);
    spx_sort(stems.items, stems.count, sizeof *stems.items, compare_places);
    double n = (double)stems.count, mean_m = 0;
    for (size_t i = 0; i < stems.count; i++) {
        mean_m += nearest_m(stems, i) / scale / n;
    }
    double area_m2 =
        real.width_m > 0 ? real.width_m * real.height_m : polygon_area_m2(real.name.text);
    /* Donnelly's correction for the edges of a rectangle. */
    double expected_m = 0.5 * sqrt(area_m2 / n) +
                        (0.0514 + 0.0412 / sqrt(n)) * 2 * (real.width_m + real.height_m) / n;
    ck_assert_double_eq_tol(n / area_m2 * SPX_M2_PER_HECTARE / real.per_hectare, 1, 0.001);
    ck_assert_double_eq_tol(mean_m / expected_m, real.clark_evans, 0.001);
    spx_free(stems.items);
}
END_TEST
