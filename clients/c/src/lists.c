/* Lists of the instances that may need a level. They pair with proto/shaders/levels.glsl: wherever
 * that gives a level any pixels, for eyes that are near these, the instance is in its list. */
#include "buffer.h"
#include "camera.h"
#include "core/culling/choose_levels.h"

static const double SLACK = 1.15, SLACK_M = 2;

/* A plant, its sway and most of its shadow lie within this many times its size of its root. */
static const double SIZES_SEEN = 1.5;

enum { IS_FINEST = 1, IS_COARSEST = 2 };

/* Of the share of the screen's height that a metre takes. */
typedef struct span {
    double least, greatest;
} span;

spx_result_t spx_camera_get_eye(const spx_camera_t *camera, spx_eye_t *out) {
    SPX_REQUIRE(out);
    spx_checked_camera checked;
    SPX_PASS(spx_camera_check(camera, &checked));
    const spx_camera *seen = &checked.culling.camera;
    *out = (spx_eye_t){.magnification = (float)spx_viewpoint_of(&checked.culling).magnification};
    for (int axis = 0; axis < 3; axis++) {
        out->position_m[axis] = (float)seen->eye[axis];
        out->axis[axis] = seen->orthographic ? (float)seen->forward[axis] : 0;
    }
    if (seen->orthographic) {
        double width_m = seen->planes[0][3] + seen->planes[1][3];
        out->reach_m = (float)(sqrt(width_m * width_m + seen->view_height * seen->view_height) / 2);
    }
    return SPX_SUCCESS;
}

/* From a perspective eye, or from an orthographic one's line of sight. */
static double distance_m(const spx_eye_t *eye, const double point_m[static 3]) {
    double square = 0, along = 0;
    for (int axis = 0; axis < 3; axis++) {
        double offset = point_m[axis] - eye->position_m[axis];
        square += offset * offset;
        along += offset * eye->axis[axis];
    }
    return sqrt(SPX_MAX(square - along * along, 0));
}

static span span_from(const spx_eye_t *eye, const double point_m[static 3], double size_m) {
    double away_m = distance_m(eye, point_m);
    double least = eye->magnification / SLACK, greatest = eye->magnification * SLACK;
    if (eye->reach_m == 0) {
        return (span){least / (away_m + SLACK_M), greatest / SPX_MAX(away_m - SLACK_M, 0.01)};
    }
    bool is_seen = away_m <= SLACK * eye->reach_m + SLACK_M + SIZES_SEEN * size_m;
    return is_seen ? (span){least, greatest} : (span){0, 0};
}

static span span_at(const spx_list_def_t *def, const double root_m[static 3], double size_m) {
    span all = {0, 0};
    for (uint32_t i = 0; i < def->eye_count; i++) {
        span one = span_from(&def->eyes[i], root_m, size_m);
        all = (span){SPX_MAX(all.least, one.least), SPX_MAX(all.greatest, one.greatest)};
    }
    return all;
}

/* A perspective eye goes by the nearest point, and the other kind by the middle and the size. */
static double greatest_within(const spx_eye_t *eye, const float bounds_m[static 6]) {
    double point_m[3], square = 0;
    for (int axis = 0; axis < 3; axis++) {
        double low = bounds_m[axis], high = bounds_m[3 + axis];
        point_m[axis] =
            eye->reach_m ? (low + high) / 2 : spx_clamp(eye->position_m[axis], low, high);
        square += (high - low) * (high - low);
    }
    return span_from(eye, point_m, sqrt(square)).greatest;
}

spx_result_t spx_eyes_measure(const spx_eye_t *eyes, uint32_t count, const float *bounds_m,
                              float *out_magnification) {
    SPX_REQUIRE(eyes);
    SPX_REQUIRE(bounds_m);
    SPX_REQUIRE(out_magnification);
    if (count > SPX_EYES) {
        return spx_refuse(SPX_ERROR_ARGUMENT, "There are %u eyes. Give at most %d.", count,
                          SPX_EYES);
    }
    *out_magnification = 0;
    for (uint32_t i = 0; i < count; i++) {
        *out_magnification = fmaxf(*out_magnification, (float)greatest_within(&eyes[i], bounds_m));
    }
    return SPX_SUCCESS;
}

/* Grass whose rank is below this is drawn. */
static double grass_share(double metre) {
    double share = metre / SPX_WHOLE_GRASS_METRE;
    return metre * SPX_GRASS_END_M > 1 ? share * share : 0;
}

/* One batch, at one level. */
typedef struct listing {
    const spx_list_def_t *def;
    const spx_bin *bin;
    spx_level_range_t range;
    double size_m; /* of the look, at scale 1 */
} listing;

static bool list_instance(const listing *l, uint32_t index, double rank, float *out) {
    spx_record record = spx_record_load(l->bin->records + (size_t)index * SPX_RECORD_BYTES);
    spx_record_place place = spx_bin_place(l->bin, index);
    spx_point at = spx_lattice_point(place.x, place.z);
    double scale = (double)record.scale / SPX_SCALE_ONE;
    span metre = span_at(l->def, (const double[]){at.x, record.y_m, at.z}, scale * l->size_m);
    double least = scale * metre.least, greatest = scale * metre.greatest;
    const spx_level_range_t *range = &l->range;
    if (greatest <= SPX_MAX(range->own[0], range->shown[0]) || least >= range->finer[1] ||
        (l->bin->header.set == SPX_SET_GRASS && rank >= grass_share(metre.greatest))) {
        return false;
    }
    spx_record_matrix(record, out);
    out[3] = (float)at.x;
    out[11] = (float)at.z;
    out[14] = (float)rank;
    out[15] = (float)((greatest <= range->finer[0] ? IS_FINEST : 0) |
                      (least >= range->own[1] ? IS_COARSEST : 0));
    return true;
}

spx_result_t spx_buffer_list_level(const spx_buffer_t *buffer, uint32_t batch,
                                   const spx_list_def_t *def, float *out, uint32_t *out_count) {
    SPX_REQUIRE(out);
    SPX_REQUIRE(out_count);
    spx_list_def_t given;
    spx_look_t look;
    spx_batch_t found = {.size = sizeof found};
    SPX_PASS(spx_buffer_get_batch(buffer, batch, &found));
    SPX_PASS(spx_struct_take(&given, sizeof given, def));
    SPX_PASS(spx_struct_take(&look, sizeof look, given.look));
    listing l = {&given, &buffer->bin, {.size = sizeof l.range}, 0};
    SPX_PASS(spx_look_get_range(given.look, given.level, given.is_for_shadows, &l.range));
    l.size_m = spx_level_table_of(look.bounds_m, look.screen_sizes, look.level_count).diagonal_m;
    const spx_bin_header *header = &buffer->bin.header;
    float greatest = 0;
    SPX_PASS(spx_eyes_measure(given.eyes, given.eye_count, header->bounds, &greatest));

    /* A level of grass is the start of each batch of the level before. */
    bool is_grass = header->set == SPX_SET_GRASS;
    double rank_step = is_grass ? 1 / ((double)found.count * (1u << header->lod)) : 0;
    double last_rank = is_grass ? grass_share(greatest) : 1;
    *out_count = 0;
    for (uint32_t i = 0; i < found.count && i * rank_step < last_rank; i++) {
        float *next = out + (size_t)*out_count * SPX_MATRIX_FLOATS;
        *out_count += list_instance(&l, found.first + i, i * rank_step, next);
    }
    return SPX_SUCCESS;
}
