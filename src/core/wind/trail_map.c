#include "core/wind/trail_map.h"

#include <string.h>

#include "core/base/exact.h"
#include "core/wind/fields.h"

enum { SIDE = SPX_TRAIL_CELLS, RUN = SPX_TRAIL_RUN_CELLS, UPRIGHT = 128 };

static const double LONGEST_STEP_M = 8;

static size_t wrapped(int64_t cell) {
    return (size_t)((uint64_t)cell % SIDE);
}

static int64_t cell_at(const spx_trail_map *map, double place_m) {
    return (int64_t)floor(place_m / map->cell_m);
}

static double length_of(double x, double z) {
    return sqrt(x * x + z * z);
}

static void set_push(spx_trail_map *map, size_t column, size_t row, double x, double z) {
    map->pushes[row][column][0] = (float)x;
    map->pushes[row][column][1] = (float)z;
    map->texels[row][column][0] = (uint8_t)spx_round(UPRIGHT + 127 * x);
    map->texels[row][column][1] = (uint8_t)spx_round(UPRIGHT + 127 * z);
}

void spx_trail_map_init(spx_trail_map *map, double cell_m) {
    map->cell_m = cell_m;
    map->first_x = map->first_z = -SIDE / 2;
    map->has_trail = false;
    memset(map->pressed_runs, 0, sizeof map->pressed_runs);
    memset(map->pushes, 0, sizeof map->pushes);
    memset(map->texels, UPRIGHT, sizeof map->texels);
}

/* Clears the columns, or the rows, that change hands when the least cell moves. */
static void clear_lines(spx_trail_map *map, int64_t from, int64_t to, bool are_rows) {
    int64_t first = SPX_MIN(from, to), end = SPX_MIN(SPX_MAX(from, to), first + SIDE);
    for (int64_t line = first; line < end; line++) {
        for (size_t k = 0; k < SIDE; k++) {
            size_t column = are_rows ? k : wrapped(line), row = are_rows ? wrapped(line) : k;
            if (map->pressed_runs[row] >> column / RUN & 1) {
                set_push(map, column, row, 0, 0);
            }
        }
    }
}

void spx_trail_map_move(spx_trail_map *map, spx_point centre_m) {
    int64_t x = cell_at(map, centre_m.x) - SIDE / 2, z = cell_at(map, centre_m.z) - SIDE / 2;
    clear_lines(map, map->first_x, x, false);
    clear_lines(map, map->first_z, z, true);
    map->first_x = x;
    map->first_z = z;
}

spx_point spx_trail_map_centre_m(const spx_trail_map *map) {
    return (spx_point){((double)map->first_x + SIDE / 2.0) * map->cell_m,
                       ((double)map->first_z + SIDE / 2.0) * map->cell_m};
}

/* Says whether any of its pushes is left. */
static bool recover_run(spx_trail_map *map, size_t run, size_t row, double amount) {
    bool is_pressed = false;
    for (size_t column = run * RUN; column < (run + 1) * RUN; column++) {
        double x = map->pushes[row][column][0], z = map->pushes[row][column][1];
        if (x != 0 || z != 0) {
            double kept = fmax(1 - amount / length_of(x, z), 0);
            set_push(map, column, row, kept * x, kept * z);
            is_pressed |= kept > 0;
        }
    }
    return is_pressed;
}

void spx_trail_map_recover(spx_trail_map *map, double amount) {
    map->has_trail = false;
    for (size_t row = 0; row < SIDE; row++) {
        uint32_t *runs = &map->pressed_runs[row];
        for (size_t run = 0; run < SIDE / RUN && *runs >> run; run++) {
            if ((*runs >> run & 1) && !recover_run(map, run, row, amount)) {
                *runs &= ~(1u << run);
            }
        }
        map->has_trail |= *runs != 0;
    }
}

/* Only what a cell lacks of `amount` is added, so plants keep the way that they first fell. */
static void press_cell(spx_trail_map *map, size_t column, size_t row, spx_point way,
                       double amount) {
    double x = map->pushes[row][column][0], z = map->pushes[row][column][1];
    double lacking = amount - length_of(x, z), length = length_of(way.x, way.z);
    if (lacking > 0 && length > 0) {
        set_push(map, column, row, x + lacking * way.x / length, z + lacking * way.z / length);
        map->pressed_runs[row] |= 1u << column / RUN;
        map->has_trail = true;
    }
}

void spx_trail_map_press(spx_trail_map *map, spx_point from_m, spx_point to_m, double radius_m) {
    if (length_of(to_m.x - from_m.x, to_m.z - from_m.z) > LONGEST_STEP_M) {
        from_m = to_m;
    }
    double step_m = length_of(to_m.x - from_m.x, to_m.z - from_m.z);
    spx_point heading = {0, 0};
    if (step_m > 0) {
        heading = (spx_point){(to_m.x - from_m.x) / step_m, (to_m.z - from_m.z) / step_m};
    }
    double reach_m = 1.5 * radius_m;
    int64_t first_x = cell_at(map, fmin(from_m.x, to_m.x) - reach_m),
            first_z = cell_at(map, fmin(from_m.z, to_m.z) - reach_m),
            last_x = cell_at(map, fmax(from_m.x, to_m.x) + reach_m),
            last_z = cell_at(map, fmax(from_m.z, to_m.z) + reach_m);
    last_x = SPX_MIN(last_x, map->first_x + SIDE - 1);
    last_z = SPX_MIN(last_z, map->first_z + SIDE - 1);
    for (int64_t j = SPX_MAX(first_z, map->first_z); j <= last_z; j++) {
        for (int64_t i = SPX_MAX(first_x, map->first_x); i <= last_x; i++) {
            double x = ((double)i + 0.5) * map->cell_m - from_m.x,
                   z = ((double)j + 0.5) * map->cell_m - from_m.z;
            double along_m = spx_clamp(x * heading.x + z * heading.z, 0, step_m);
            x -= along_m * heading.x;
            z -= along_m * heading.z;
            spx_point way = {x + 0.5 * radius_m * heading.x, z + 0.5 * radius_m * heading.z};
            press_cell(map, wrapped(i), wrapped(j), way,
                       spx_wind_smooth(3 - 2 * length_of(x, z) / radius_m));
        }
    }
}
