#include "core/culling/choose_levels.h"

#include <string.h>

/* A fade starts at this many times the size at which it ends. */
#define FADE_START 1.2

/* Shadows take levels as if all were half as large, and end at ten times the size. */
#define SHADOW_DETAIL 0.5
#define LEAST_SHADOW_SHOWN (10 * SPX_LEAST_PLANT_SHOWN)

spx_viewpoint spx_viewpoint_of(const spx_culling *culling) {
    const spx_camera *camera = &culling->camera;
    return (spx_viewpoint){{camera->eye[0], camera->eye[1], camera->eye[2]},
                           camera->orthographic,
                           .magnification = culling->detail / camera->view_height};
}

spx_level_table spx_level_table_of(const float bounds[static 6], const float *screen_sizes,
                                   uint32_t count) {
    double x = (double)bounds[3] - bounds[0], y = (double)bounds[4] - bounds[1],
           z = (double)bounds[5] - bounds[2];
    spx_level_table table = {sqrt(x * x + y * y + z * z), spx_far_size_m(bounds[4], SPX_MAX(x, z)),
                             .count = count};
    for (uint32_t i = 0; i < count; i++) {
        table.screen_sizes[i] = screen_sizes[i];
    }
    return table;
}

/* 0 up to `end`, and 1 from `start`. */
static double share_left(double size, double end, double start) {
    return size >= start ? 1 : size <= end ? 0 : (size - end) / (start - end);
}

static double least_shown(bool is_for_shadows) {
    return is_for_shadows ? LEAST_SHADOW_SHOWN : SPX_LEAST_PLANT_SHOWN;
}

static double diagonal_m(const spx_level_table *table, bool is_for_shadows) {
    return table->diagonal_m * (is_for_shadows ? SHADOW_DETAIL : 1);
}

/* The size at which a level, not the last, starts to fade into the next. One fade ends before the
 * next starts, however close the levels are. */
static double fade_start(const spx_level_table *table, uint32_t level) {
    double start = FADE_START * table->screen_sizes[level + 1];
    return level ? SPX_MIN(start, table->screen_sizes[level]) : start;
}

/* The share of pixels that a level and the finer ones take. */
static spx_level_ramp ramp_of(const spx_level_table *table, uint32_t level, bool is_for_shadows) {
    if (level + 1 == table->count) {
        return (spx_level_ramp){-2, -1};
    }
    double size_m = diagonal_m(table, is_for_shadows);
    return (spx_level_ramp){table->screen_sizes[level + 1] / size_m,
                            fade_start(table, level) / size_m};
}

spx_level_range spx_level_range_of(const spx_level_table *table, uint32_t level,
                                   bool is_for_shadows) {
    const spx_level_ramp never = {1e30, 2e30}; /* beyond any magnification, and still floats */
    double end = SPX_MIN(least_shown(is_for_shadows) / table->far_size_m, never.start);
    return (spx_level_range){level ? ramp_of(table, level - 1, is_for_shadows) : never,
                             ramp_of(table, level, is_for_shadows),
                             {end, FADE_START * end}};
}

spx_level_choice spx_level_choose(const spx_viewpoint *viewpoint, const spx_level_table *table,
                                  const double root[static 3], double scale) {
    double metre = viewpoint->magnification * scale;
    if (!viewpoint->orthographic) {
        const double *eye = viewpoint->eye;
        double x = root[0] - eye[0], y = root[1] - eye[1], z = root[2] - eye[2];
        double distance_m = sqrt(x * x + y * y + z * z);
        metre /= SPX_MAX(distance_m, 0.01);
    }
    double least = least_shown(viewpoint->is_for_shadows);
    double shown = share_left(table->far_size_m * metre, least, FADE_START * least);
    double size = diagonal_m(table, viewpoint->is_for_shadows) * metre;
    const double *sizes = table->screen_sizes;
    uint32_t level = 0;
    while (level + 1 < table->count && size <= sizes[level + 1]) {
        level++;
    }
    double left =
        level + 1 < table->count ? share_left(size, sizes[level + 1], fade_start(table, level)) : 1;
    return (spx_level_choice){level, (float)(left * shown), (float)shown};
}

static spx_level_choice choose_for_record(const spx_viewpoint *viewpoint,
                                          const spx_level_table *table, const spx_bin *bin,
                                          uint32_t index) {
    spx_record record = spx_record_load(bin->records + (size_t)index * SPX_RECORD_BYTES);
    spx_record_place place = spx_bin_place(bin, index);
    spx_point at = spx_lattice_point(place.x, place.z);
    return spx_level_choose(viewpoint, table, (const double[]){at.x, record.y_m, at.z},
                            (double)record.scale / SPX_SCALE_ONE);
}

void spx_levels_sort(const spx_viewpoint *viewpoint, const spx_level_table *table,
                     const spx_bin *bin, spx_batch batch, spx_level_draw *out,
                     uint32_t starts[static SPX_MOST_LEVELS + 1]) {
    uint32_t next[SPX_MOST_LEVELS + 1] = {0};
    for (uint32_t i = batch.first; i < batch.first + batch.count; i++) {
        spx_level_choice choice = choose_for_record(viewpoint, table, bin, i);
        next[choice.level] += choice.split > 0;
        next[choice.level + 1] += choice.shown > choice.split;
    }
    starts[0] = 0;
    for (int level = 0; level < SPX_MOST_LEVELS; level++) {
        starts[level + 1] = starts[level] + next[level];
    }
    memcpy(next, starts, sizeof next);
    for (uint32_t i = batch.first; i < batch.first + batch.count; i++) {
        spx_level_choice choice = choose_for_record(viewpoint, table, bin, i);
        if (choice.split > 0) {
            out[next[choice.level]++] = (spx_level_draw){i, 0, choice.split};
        }
        if (choice.shown > choice.split) {
            out[next[choice.level + 1]++] = (spx_level_draw){i, choice.split, choice.shown};
        }
    }
}
