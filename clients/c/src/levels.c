/* Choosing the levels of models. */
#include "buffer.h"
#include "camera.h"
#include "core/culling/choose_levels.h"

_Static_assert((int)SPX_LOOK_LEVELS == SPX_MOST_LEVELS, "levels");
_Static_assert(sizeof(spx_draw_t) == sizeof(spx_level_draw) &&
                   offsetof(spx_draw_t, from) == offsetof(spx_level_draw, from) &&
                   offsetof(spx_draw_t, to) == offsetof(spx_level_draw, to),
               "draws");

spx_result_t spx_camera_get_viewpoint(const spx_camera_t *camera, spx_viewpoint_t *out) {
    spx_checked_camera checked;
    SPX_PASS(spx_camera_check(camera, &checked));
    spx_viewpoint v = spx_viewpoint_of(&checked.culling);
    spx_viewpoint_t ours = {.is_orthographic = v.orthographic,
                            .eye_m = {v.eye[0], v.eye[1], v.eye[2]},
                            .magnification = v.magnification};
    return spx_struct_give(out, &ours, sizeof ours);
}

static spx_result_t take_viewpoint(const spx_viewpoint_t *theirs, spx_viewpoint *out) {
    spx_viewpoint_t v;
    SPX_PASS(spx_struct_take(&v, sizeof v, theirs));
    if (!(v.magnification > 0) ||
        !isfinite(v.magnification + v.eye_m[0] + v.eye_m[1] + v.eye_m[2])) {
        return spx_refuse(SPX_ERROR_ARGUMENT,
                          "The viewpoint needs a finite eye, and a magnification above 0. Fill it "
                          "with spx_camera_get_viewpoint.");
    }
    *out = (spx_viewpoint){{v.eye_m[0], v.eye_m[1], v.eye_m[2]},
                           v.is_orthographic != 0,
                           v.is_for_shadows != 0,
                           v.magnification};
    return SPX_SUCCESS;
}

static spx_result_t take_look(const spx_look_t *theirs, spx_level_table *out) {
    spx_look_t look;
    SPX_PASS(spx_struct_take(&look, sizeof look, theirs));
    bool is_sound = look.level_count >= 1 && look.level_count <= SPX_LOOK_LEVELS;
    for (uint32_t i = 1; i < look.level_count && is_sound; i++) {
        is_sound = look.screen_sizes[i] > 0 && look.screen_sizes[i] <= look.screen_sizes[i - 1];
    }
    if (is_sound) {
        *out = spx_level_table_of(look.bounds_m, look.screen_sizes, look.level_count);
    }
    if (!is_sound || !isfinite(out->diagonal_m) || out->diagonal_m == 0) {
        return spx_refuse(SPX_ERROR_ARGUMENT,
                          "The look needs its bounds, and 1 to %d levels whose screen sizes are "
                          "above 0 and never rise. Copy them from the species table.",
                          SPX_LOOK_LEVELS);
    }
    return SPX_SUCCESS;
}

spx_result_t spx_look_choose_level(const spx_look_t *look, const spx_viewpoint_t *viewpoint,
                                   const double *position_m, double scale, spx_level_t *out) {
    SPX_REQUIRE(position_m);
    spx_viewpoint from = {0};
    spx_level_table table = {0};
    SPX_PASS(take_viewpoint(viewpoint, &from));
    SPX_PASS(take_look(look, &table));
    if (scale < 0 || !isfinite(scale + position_m[0] + position_m[1] + position_m[2])) {
        return spx_refuse(SPX_ERROR_ARGUMENT, "Give a finite position, and a scale of 0 or more.");
    }
    spx_level_choice choice = spx_level_choose(&from, &table, position_m, scale);
    spx_level_t ours = {0, choice.level, choice.split, choice.shown};
    return spx_struct_give(out, &ours, sizeof ours);
}

spx_result_t spx_buffer_sort_by_level(const spx_buffer_t *buffer, uint32_t batch,
                                      const spx_look_t *look, const spx_viewpoint_t *viewpoint,
                                      spx_draw_t *out_draws, uint32_t *out_starts) {
    SPX_REQUIRE(out_draws);
    SPX_REQUIRE(out_starts);
    spx_batch_t found = {.size = sizeof found};
    spx_viewpoint from = {0};
    spx_level_table table = {0};
    SPX_PASS(spx_buffer_get_batch(buffer, batch, &found));
    SPX_PASS(take_viewpoint(viewpoint, &from));
    SPX_PASS(take_look(look, &table));
    spx_levels_sort(&from, &table, &buffer->bin, spx_bin_batch(&buffer->bin, batch),
                    (spx_level_draw *)out_draws, out_starts);
    return SPX_SUCCESS;
}

spx_result_t spx_look_get_range(const spx_look_t *look, uint32_t level, uint32_t is_for_shadows,
                                spx_level_range_t *out) {
    spx_level_table table = {0};
    SPX_PASS(take_look(look, &table));
    if (level >= table.count) {
        return spx_refuse(SPX_ERROR_ARGUMENT, "'level' is %u, and the look has %u levels.", level,
                          table.count);
    }
    spx_level_range r = spx_level_range_of(&table, level, is_for_shadows != 0);
    spx_level_range_t ours = {.finer = {(float)r.finer.start, (float)r.finer.end},
                              .own = {(float)r.own.start, (float)r.own.end},
                              .shown = {(float)r.shown.start, (float)r.shown.end}};
    return spx_struct_give(out, &ours, sizeof ours);
}
