/* What it takes to draw a world's ground: its heights, its colour and the shapes on it. */
#include "assets/previews/ground_view.h"
#include "core/base/json_write.h"
#include "core/maps/terrain_reader.h"
#include "core/scene/objects.h"
#include "core/world/object_list.h"
#include "world/handle.h"

enum { MOST_HEIGHTS_ACROSS = 8192, MOST_TEXELS_ACROSS = 1024 };

/* A renderer's outermost tiles reach a little past the edge of the world. */
static const double FURTHEST_M = 2.0 * SPX_MAX_COORDINATE_M;

static spx_result_t take_rect(const double *rect_m, spx_rect *out) {
    *out = (spx_rect){rect_m[0], rect_m[1], rect_m[2], rect_m[3]};
    bool is_sound = out->x1 - out->x0 >= 0.001 && out->z1 - out->z0 >= 0.001;
    for (int i = 0; i < 4; i++) {
        is_sound &= fabs(rect_m[i]) <= FURTHEST_M;
    }
    return is_sound ? SPX_SUCCESS
                    : spx_refuse(SPX_ERROR_ARGUMENT,
                                 "Give ground of at least 1 mm each way, within %.0f m of the "
                                 "origin. A rect is its least x and z, and then its greatest.",
                                 FURTHEST_M);
}

static spx_result_t check_count(const char *name, uint32_t count, uint32_t least, uint32_t most) {
    return count >= least && count <= most
               ? SPX_SUCCESS
               : spx_refuse(SPX_ERROR_ARGUMENT, "'%s' is %u. Give %u to %u.", name, count, least,
                            most);
}

spx_result_t spx_world_get_heights(const spx_world_t *world, const double *rect_m, uint32_t columns,
                                   uint32_t rows, float *out_m) {
    SPX_REQUIRE(world);
    SPX_REQUIRE(rect_m);
    SPX_REQUIRE(out_m);
    spx_rect rect;
    SPX_PASS(take_rect(rect_m, &rect));
    SPX_PASS(check_count("columns", columns, 2, MOST_HEIGHTS_ACROSS));
    SPX_PASS(check_count("rows", rows, 2, MOST_HEIGHTS_ACROSS));
    const spx_world *now = &world->now->world;
    spx_point step_m = {(rect.x1 - rect.x0) / (columns - 1), (rect.z1 - rect.z0) / (rows - 1)};
    spx_problem problem = {0};
    spx_terrain_reader reader;
    spx_terrain_reader_open(&reader, now->scene->land.terrain, now->tiles, rect, &problem);
    for (uint32_t row = 0; row < rows; row++) {
        for (uint32_t column = 0; column < columns; column++) {
            spx_point at = {SPX_MIN(rect.x0 + column * step_m.x, rect.x1),
                            SPX_MIN(rect.z0 + row * step_m.z, rect.z1)};
            float y_m = spx_terrain_reader_at(&reader, at).y_m;
            *out_m++ = isnan(y_m) ? NAN : y_m; /* the same bits on every processor */
        }
    }
    spx_terrain_reader_close(&reader);
    return spx_refuse_problem(SPX_ERROR_DATA, "The terrain", &problem);
}

spx_result_t spx_world_get_ground_colors(const spx_world_t *world, double x_m, double z_m,
                                         double side_m, uint32_t side, uint8_t *out) {
    SPX_REQUIRE(world);
    SPX_REQUIRE(out);
    spx_rect rect;
    SPX_PASS(take_rect((const double[]){x_m, z_m, x_m + side_m, z_m + side_m}, &rect));
    SPX_PASS(check_count("side", side, 1, MOST_TEXELS_ACROSS));
    const spx_world *now = &world->now->world;
    spx_frame frame = {{x_m, z_m}, side_m / side, {0, 0, (int32_t)side, (int32_t)side}};
    size_t count = spx_box_area(frame.squares);
    spx_color *colors = spx_alloc(count, sizeof *colors);
    if (!colors) {
        return spx_refuse_memory();
    }
    spx_problem problem = {0};
    spx_ground_view_draw(&now->scene->land, now->tiles, &frame, NULL, colors, &problem);
    for (size_t i = 0; i < count && !problem.code; i++) {
        *out++ = (uint8_t)spx_color_byte(colors[i].r);
        *out++ = (uint8_t)spx_color_byte(colors[i].g);
        *out++ = (uint8_t)spx_color_byte(colors[i].b);
    }
    spx_free(colors);
    return spx_refuse_problem(SPX_ERROR_DATA, "The ground", &problem);
}

static bool write_clearings(const spx_scene *scene, spx_rect rect, spx_buffer *out) {
    spx_object_list objects = {0};
    bool is_listed = spx_object_list_select(scene, rect, NULL, &objects);
    spx_put_array(out, NULL);
    for (size_t i = 0; i < objects.count && is_listed; i++) {
        if (objects.items[i]->role == SPX_OBJECT_CLEARING) {
            spx_object_write(objects.items[i], NULL, out);
        }
    }
    spx_end_array(out);
    spx_free(objects.items);
    return is_listed && !out->failed;
}

spx_result_t spx_world_list_clearings(spx_world_t *world, const double *rect_m,
                                      const char **out_json) {
    SPX_REQUIRE(world);
    SPX_REQUIRE(rect_m);
    SPX_REQUIRE(out_json);
    spx_rect rect;
    SPX_PASS(take_rect(rect_m, &rect));
    spx_locale previous = spx_locale_enter();
    if (!previous) {
        return spx_refuse_memory();
    }
    spx_buffer_free(&world->answer);
    bool is_written = write_clearings(world->now->world.scene, rect, &world->answer);
    spx_locale_leave(previous);
    *out_json = spx_buffer_text(&world->answer);
    return is_written ? SPX_SUCCESS : spx_refuse_memory();
}
