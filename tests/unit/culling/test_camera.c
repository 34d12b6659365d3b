/* The reference is a plain matrix in double precision, and clipping as a GPU does it. */
#include "core/base/json_write.h"
#include "core/culling/camera.h"
#include "harness.h"

static spx_err try_camera(const char *text, spx_camera *out, spx_problem *problem) {
    spx_json json;
    spx_err err = spx_json_parse(text, strlen(text), &json, problem);
    if (!err) {
        err = spx_camera_read(&json, out);
    }
    spx_json_free(&json);
    return err;
}

static spx_camera camera_of(const char *text) {
    spx_camera camera = {0};
    spx_problem problem = {0};
    expect(!try_camera(text, &camera, &problem), "%s: %s", text, problem.detail);
    return camera;
}

static spx_bounds around(double x, double y, double z, double radius) {
    return (spx_bounds){{x - radius, y - radius, z - radius}, {x + radius, y + radius, z + radius}};
}

static bool sees_point(const spx_camera *camera, double x, double y, double z) {
    spx_bounds point = around(x, y, z, 0);
    return spx_camera_sees(camera, &point);
}

typedef enum request_form { AS_CAMERA, AS_SIGNED, AS_UNIT, AS_REVERSED, FORM_COUNT } request_form;

typedef struct rig {
    request_form form;
    bool orthographic, endless;
    double position[3];
    double axes[3][3]; /* right, up and forward */
    double half[2];    /* of the screen's width and height */
    double shift[2];   /* of its middle, in half screens */
    double near_m, far_m;
    double rows[4][4];
} rig;

/* A third of the poses are square to the world, where planes have zeros and ties. */
static void pose(rig *r, double range_m, test_random *random) {
    double angles[3];
    bool square = random_below(random, 3) == 0;
    for (int i = 0; i < 3; i++) {
        r->position[i] = random_between(random, -range_m, range_m) * (i == 1 ? 0.01 : 1);
        angles[i] = (square ? random_below(random, 8) : random_between(random, 0, 8)) * SPX_PI / 4;
    }
    const double facing_north[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, -1}};
    memcpy(r->axes, facing_north, sizeof r->axes);
    for (int turn = 0; turn < 3; turn++) {
        for (int i = 0; i < 3; i++) {
            double *a = &r->axes[i][turn];
            double *b = &r->axes[i][(turn + 1) % 3];
            double turned = *a * cos(angles[turn]) - *b * sin(angles[turn]);
            *b = *a * sin(angles[turn]) + *b * cos(angles[turn]);
            *a = turned;
        }
    }
}

static void build_matrix(rig *r) {
    double at_near = r->form == AS_REVERSED ? 1 : r->form == AS_UNIT ? 0 : -1;
    double at_far = r->form == AS_REVERSED ? 0 : 1;
    double lens[4][4] = {{1 / r->half[0]}, {0, 1 / r->half[1]}};
    int w = r->orthographic ? 3 : 2;
    lens[3][w] = 1;
    lens[0][w] = -r->shift[0];
    lens[1][w] = -r->shift[1];
    if (r->orthographic) {
        lens[2][2] = (at_far - at_near) / (r->far_m - r->near_m);
        lens[2][3] = at_near - lens[2][2] * r->near_m;
    } else {
        lens[2][2] = r->endless
                         ? at_far
                         : (at_far * r->far_m - at_near * r->near_m) / (r->far_m - r->near_m);
        lens[2][3] = (at_near - lens[2][2]) * r->near_m;
    }
    for (int row = 0; row < 4; row++) {
        r->rows[row][3] = lens[row][3];
        for (int i = 0; i < 3; i++) {
            for (int k = 0; k < 3; k++) {
                r->rows[row][i] += lens[row][k] * r->axes[k][i];
            }
            r->rows[row][3] -= r->rows[row][i] * r->position[i];
        }
    }
}

static double spread(test_random *random, double low, double high) {
    return exp(random_between(random, log(low), log(high)));
}

enum { KINDS = 4 * FORM_COUNT };

static rig random_rig(int kind, test_random *random) {
    rig r = {.form = (request_form)(kind / 4), .orthographic = kind & 1};
    pose(&r, kind & 2 ? 131072 : 100, random);
    r.half[1] = r.orthographic ? spread(random, 0.5, 500)
                               : tan(random_between(random, 1, 170) * SPX_PI / 360);
    r.half[0] = r.half[1] * spread(random, 0.25, 4);
    r.near_m = r.orthographic ? random_between(random, -500, 50) : spread(random, 0.05, 10);
    r.far_m = r.near_m + spread(random, 10, 20000);
    if (r.form != AS_CAMERA) {
        r.endless = !r.orthographic && random_below(random, 3) == 0;
        bool off_centre = random_below(random, 3) == 0;
        for (int i = 0; i < 2; i++) {
            r.shift[i] = off_centre ? random_between(random, -1.5, 1.5) : 0;
            r.half[i] *= random_below(random, 2) ? 1 : -1; /* left-handed, or upside down */
        }
    }
    build_matrix(&r);
    return r;
}

static void put_camera(const rig *r, spx_buffer *out) {
    double target[3];
    double up[3];
    for (int i = 0; i < 3; i++) {
        target[i] = r->position[i] + 100 * r->axes[2][i];
        up[i] = 0.01 * r->axes[1][i] + r->axes[2][i]; /* only just off the line of sight */
    }
    spx_put_object(out, "camera");
    spx_put_numbers(out, "position", r->position, 3);
    spx_put_numbers(out, "target", target, 3);
    spx_put_numbers(out, "up", up, 3);
    spx_put_number(out, r->orthographic ? "ortho_height" : "fov_y",
                   r->orthographic ? 2 * r->half[1] : atan(r->half[1]) * 360 / SPX_PI);
    spx_put_number(out, "aspect", r->half[0] / r->half[1]);
    spx_put_number(out, "near", r->near_m);
    spx_put_number(out, "far", r->far_m);
    spx_end_object(out);
}

static spx_camera camera_of_rig(const rig *r) {
    spx_buffer text = {0};
    spx_put_object(&text, NULL);
    if (r->form == AS_CAMERA) {
        put_camera(r, &text);
    } else {
        spx_put_array(&text, "view_projection");
        for (int i = 0; i < 16; i++) {
            spx_put_number(&text, NULL, r->rows[i % 4][i / 4]);
        }
        spx_end_array(&text);
        spx_put_string(&text, "depth", spx_words_at("-1..1 0..1 1..0", (int)r->form - 1).text);
    }
    spx_end_object(&text);
    spx_camera camera = camera_of(spx_buffer_text(&text));
    spx_buffer_free(&text);
    return camera;
}

/* The world point at (u, v) of the screen, each from -1 to 1, and this depth. */
static void unproject(const rig *r, double u, double v, double depth_m, double out[3]) {
    double scale = r->orthographic ? 1 : depth_m;
    for (int i = 0; i < 3; i++) {
        out[i] = r->position[i] + depth_m * r->axes[2][i] +
                 scale * ((u + r->shift[0]) * r->half[0] * r->axes[0][i] +
                          (v + r->shift[1]) * r->half[1] * r->axes[1][i]);
    }
}

/* Not negative when the point is inside one of the six faces of clip space. */
static double inside(const rig *r, int face, const double point[3]) {
    double clip[4];
    for (int row = 0; row < 4; row++) {
        const double *m = r->rows[row];
        clip[row] = m[0] * point[0] + m[1] * point[1] + m[2] * point[2] + m[3];
    }
    if (face == 4 && r->form >= AS_UNIT) {
        return clip[2];
    }
    return clip[3] + (face % 2 ? -1 : 1) * clip[face / 2];
}

typedef struct polygon {
    int count;
    double points[24][3];
} polygon;

static polygon clip_polygon(const rig *r, int face, const polygon *in) {
    polygon out = {0};
    for (int i = 0; i < in->count; i++) {
        const double *a = in->points[i];
        const double *b = in->points[(i + 1) % in->count];
        double from = inside(r, face, a);
        double to = inside(r, face, b);
        if (from >= 0) {
            memcpy(out.points[out.count++], a, sizeof *out.points);
        }
        if ((from >= 0) != (to >= 0)) {
            for (int k = 0; k < 3; k++) {
                out.points[out.count][k] = a[k] + (b[k] - a[k]) * from / (from - to);
            }
            out.count++;
        }
    }
    return out;
}

/* Whether one of the box's sides survives clipping, or the box holds the whole view. */
static bool is_on_screen(const rig *r, const spx_bounds *box, double grow_m) {
    double middle[3];
    unproject(r, 0, 0, (r->near_m + r->far_m) / 2, middle);
    bool holds = true;
    for (int side = 0; side < 6; side++) {
        int axis = side / 2;
        holds &= middle[axis] >= box->min[axis] - grow_m && middle[axis] <= box->max[axis] + grow_m;
        polygon quad = {.count = 4};
        for (int corner = 0; corner < 4; corner++) {
            const bool high[3] = {side % 2, corner == 1 || corner == 2, corner >= 2};
            for (int k = 0; k < 3; k++) {
                int i = (axis + k) % 3;
                quad.points[corner][i] = high[k] ? box->max[i] + grow_m : box->min[i] - grow_m;
            }
        }
        for (int face = 0; face < 6 && quad.count; face++) {
            quad = clip_polygon(r, face, &quad);
        }
        if (quad.count) {
            return true;
        }
    }
    return holds;
}

/* From a speck to more than the whole view, in and around it. */
static spx_bounds random_box(const rig *r, test_random *random) {
    double depth_m = r->near_m + (r->far_m - r->near_m) * random_between(random, -0.3, 1.3);
    double u = random_between(random, -2, 2);
    double corner[3];
    unproject(r, u, random_between(random, -2, 2), depth_m, corner);
    spx_bounds box;
    for (int i = 0; i < 3; i++) {
        double size_m = spread(random, 0.003, 3) * (r->far_m - r->near_m);
        box.min[i] = corner[i] - (random_below(random, 2) ? size_m : 0);
        box.max[i] = box.min[i] + size_m;
    }
    return box;
}

TEST_ROUNDS(boxes_are_seen_when_clipping_leaves_some_of_them, KINDS) {
    enum { CAMERAS = 100, BOXES = 60 };
    test_random random = {(uint64_t)_i};
    int seen = 0;
    for (int i = 0; i < CAMERAS; i++) {
        rig r = random_rig(_i, &random);
        spx_camera camera = camera_of_rig(&r);
        expect(camera.plane_count == (r.endless ? 5 : 6), "camera %d has the wrong planes", i);
        double width = fabs(r.half[0]) + fabs(r.half[1]);
        double slack_m = 1e-5 * (fabs(r.near_m) + fabs(r.far_m) + width) *
                         (r.orthographic ? 1 : 1 + width * width);
        for (int k = 0; k < BOXES; k++) {
            spx_bounds box = random_box(&r, &random);
            bool sees = spx_camera_sees(&camera, &box);
            expect(sees == is_on_screen(&r, &box, sees ? slack_m : 0), "camera %d %s box %d", i,
                   sees ? "wrongly sees" : "misses", k);
            seen += sees;
        }
    }
    ck_assert(seen > CAMERAS * BOXES / 10 && seen < CAMERAS * BOXES * 9 / 10);
}

TEST_ROUNDS(the_very_corners_of_the_view_are_seen, KINDS) {
    test_random random = {100 + (uint64_t)_i};
    for (int i = 0; i < 300; i++) {
        rig r = random_rig(_i, &random);
        spx_camera camera = camera_of_rig(&r);
        /* Even in double precision, a matrix holds its far plane only roughly. */
        double far_m = r.form == AS_CAMERA ? r.far_m : r.far_m - 0.01;
        for (int corner = 0; corner < 8; corner++) {
            double p[3];
            unproject(&r, corner & 1 ? 1 : -1, corner & 2 ? 1 : -1, corner & 4 ? far_m : r.near_m,
                      p);
            spx_bounds speck = around(p[0], p[1], p[2], 1e-5);
            expect(spx_camera_sees(&camera, &speck), "camera %d misses corner %d", i, corner);
        }
    }
}

/* Engines hold their matrices in floats. Far from the origin that moves the planes by metres, and
 * the rounded matrix is the one that draws. */
TEST_ROUNDS(a_float_matrix_is_taken_as_it_is, KINDS - 4) {
    test_random random = {200 + (uint64_t)_i};
    for (int i = 0; i < 100; i++) {
        rig r = random_rig(_i + 4, &random);
        for (int k = 0; k < 16; k++) {
            r.rows[k / 4][k % 4] = (float)r.rows[k / 4][k % 4];
        }
        spx_camera camera = camera_of_rig(&r);
        for (int k = 0; k < 200; k++) {
            spx_bounds box = random_box(&r, &random);
            bool shown = true;
            for (int face = 0; face < 6; face++) {
                shown &= inside(&r, face, box.min) >= 0;
            }
            expect(sees_point(&camera, box.min[0], box.min[1], box.min[2]) == shown,
                   "camera %d, point %d", i, k);
        }
    }
}

TEST_ROUNDS(distance_and_magnification_match_the_projection, KINDS) {
    test_random random = {300 + (uint64_t)_i};
    for (int i = 0; i < 100; i++) {
        rig r = random_rig(_i, &random);
        spx_camera camera = camera_of_rig(&r);
        expect(camera.orthographic == r.orthographic, "camera %d is of the wrong kind", i);
        double depth_m = r.near_m + spread(&random, 1, 1000);
        double p[3];
        unproject(&r, -r.shift[0], -r.shift[1], depth_m, p);
        spx_bounds point = around(p[0], p[1], p[2], 0);
        double want_m = r.orthographic ? depth_m - r.near_m : depth_m;
        expect(fabs(spx_camera_distance_m(&camera, &point) - want_m) < 1e-6, "distance %d", i);
        double screen_m = 2 * fabs(r.half[1]) * (r.orthographic ? 1 : depth_m);
        expect(fabs(spx_camera_magnification(&camera, &point) * screen_m - 1) < 1e-6, "size %d", i);
        for (int k = 0; k < 3; k++) {
            expect(fabs(camera.forward[k] - r.axes[2][k]) < 1e-9, "forward %d", i);
        }
    }
}

#define AHEAD "{\"camera\": {\"position\": [0, 0, 0], \"target\": [0, 0, -1]"

TEST(distance_is_to_the_nearest_part) {
    spx_camera eye = camera_of(AHEAD ", \"fov_y\": 90}}");
    spx_camera flat = camera_of(AHEAD ", \"ortho_height\": 10, \"near\": -2}}");
    spx_bounds box = {{3, -1, -9}, {5, 1, -4}};
    ck_assert_double_eq_tol(spx_camera_distance_m(&eye, &box), 5, 1e-12);
    ck_assert_double_eq_tol(spx_camera_distance_m(&flat, &box), 6, 1e-12);
    spx_bounds all_round = around(0, 0, 0, 50);
    ck_assert(spx_camera_distance_m(&eye, &all_round) == 0);
    ck_assert(spx_camera_distance_m(&flat, &all_round) == 0);
    ck_assert(isfinite(spx_camera_magnification(&eye, &all_round)));
}

TEST(defaults_are_as_documented) {
    spx_camera eye = camera_of(AHEAD ", \"fov_y\": 90}}");
    ck_assert(sees_point(&eye, 0, 0, -0.101) && !sees_point(&eye, 0, 0, -0.099));
    ck_assert(sees_point(&eye, 0, 0, -999.9) && !sees_point(&eye, 0, 0, -1000.1));
    ck_assert(sees_point(&eye, 15.9, 8.9, -9) && !sees_point(&eye, 16.1, 0, -9));
    spx_camera flat = camera_of(AHEAD ", \"ortho_height\": 18, \"far\": 1e300}}");
    ck_assert(sees_point(&flat, 0, 0, -0.001) && !sees_point(&flat, 0, 0, 0.001));
    ck_assert(sees_point(&flat, 0, 0, -200000) && !sees_point(&flat, 0, 11, -5));
    spx_camera cube = camera_of("{\"view_projection\": [1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,1]}");
    ck_assert(sees_point(&cube, 0, 0, -0.9) && !sees_point(&cube, 0, 0, -1.1));
}

TEST(looking_straight_down_keeps_x_across_the_screen) {
    const char *const requests[] = {
        "{\"camera\": {\"position\": [0, 9, 0], \"target\": [0, 0, 0], \"fov_y\": 90}}",
        "{\"camera\": {\"position\": [0, -9, 0], \"target\": [0, 0, 0], \"fov_y\": 90}}",
        ("{\"camera\": {\"position\": [0, 9, 0], \"target\": [0, 0, 0], \"ortho_height\": 18,"
         "\"up\": [0, 1, 0]}}"),
    };
    for (size_t i = 0; i < SPX_COUNT(requests); i++) {
        spx_camera camera = camera_of(requests[i]);
        ck_assert(sees_point(&camera, 15.9, 0, 8.9) && sees_point(&camera, -15.9, 0, -8.9));
        ck_assert(!sees_point(&camera, 0, 0, 9.1) && !sees_point(&camera, 16.1, 0, 0));
    }
}

#define MATRIX(numbers) "{\"view_projection\": [" numbers "]"

TEST(reversed_depth_is_seen_the_same_when_not_declared) {
    spx_camera camera = camera_of(MATRIX("1,0,0,0, 0,1,0,0, 0,0,0,-1, 0,0,0.1,0") "}");
    ck_assert(sees_point(&camera, 0, 0, -0.11) && sees_point(&camera, 0, 0, -1e5));
    ck_assert(!sees_point(&camera, 0, 0, -0.09));
}

TEST(a_near_plane_may_be_slanted) {
    /* It keeps what is under y = -1, as for the view into water. */
    spx_camera camera =
        camera_of(MATRIX("1,0,0,0, 0,1,-1,0, 0,0,0,-1, 0,0,-1,0") ", \"depth\": \"0..1\"}");
    ck_assert(sees_point(&camera, 0, -1.1, -5) && !sees_point(&camera, 0, -0.9, -5));
}

static const struct {
    const char *request;
    spx_err code;
    const char *pointer, *words;
} REFUSALS[] = {
    {"{}", SPX_ERR_MISSING_FIELD, "", "camera view_projection"},
    {"{\"camera\": 1}", SPX_ERR_WRONG_TYPE, "/camera", "an object"},
    {"{\"camera\": {\"fov_y\": 50}}", SPX_ERR_MISSING_FIELD, "/camera/position", "required"},
    {AHEAD "}}", SPX_ERR_MISSING_FIELD, "/camera", "fov_y ortho_height"},
    {AHEAD ", \"fov\": 50}}", SPX_ERR_UNKNOWN_FIELD, "/camera/fov", "fov_y"},
    {AHEAD ", \"fov_y\": 180}}", SPX_ERR_INVALID_VALUE, "/camera/fov_y", "179"},
    {AHEAD ", \"fov_y\": 5, \"ortho_height\": 5}}", SPX_ERR_INVALID_VALUE, "/camera/ortho_height",
     "not both"},
    {AHEAD ", \"fov_y\": 5, \"near\": -1}}", SPX_ERR_INVALID_VALUE, "/camera/near", "from 0"},
    {AHEAD ", \"fov_y\": 5, \"near\": 2000}}", SPX_ERR_INVALID_VALUE, "/camera/near", "beyond"},
    {AHEAD ", \"fov_y\": 5, \"far\": 0}}", SPX_ERR_INVALID_VALUE, "/camera/far", "beyond"},
    {AHEAD ", \"fov_y\": 5, \"aspect\": 0}}", SPX_ERR_INVALID_VALUE, "/camera/aspect", "0.01"},
    {AHEAD ", \"fov_y\": 5, \"up\": [0, 0, 2]}}", SPX_ERR_INVALID_VALUE, "/camera/up", "sight"},
    {AHEAD ", \"fov_y\": 5, \"up\": [0, 0, 0]}}", SPX_ERR_INVALID_VALUE, "/camera/up", "zero"},
    {AHEAD ", \"fov_y\": 5}, \"depth\": \"0..1\"}", SPX_ERR_INVALID_VALUE, "/depth", "Leave it"},
    {AHEAD "}, \"view_projection\": []}", SPX_ERR_INVALID_VALUE, "/view_projection", "not both"},
    {"{\"camera\": {\"position\": [1, 2, 3], \"target\": [1, 2, 3], \"fov_y\": 5}}",
     SPX_ERR_INVALID_VALUE, "/camera/target", "where the camera stands"},
    {MATRIX("1, 2") "}", SPX_ERR_INVALID_VALUE, "/view_projection", "16 items"},
    {MATRIX("") ", \"depth\": \"0-1\"}", SPX_ERR_INVALID_VALUE, "/depth", "0..1"},
    {MATRIX("0,0,0,0, 0,0,0,0, 0,0,0,0, 0,0,0,0") "}", SPX_ERR_INVALID_VALUE, "/view_projection",
     "singular"},
    {MATRIX("1,0,0,0, 0,1,0,0, 0,0,0,0, 0,0,0,1") "}", SPX_ERR_INVALID_VALUE, "/view_projection",
     "singular"},
    {MATRIX("1,0,0,0, 0,1,0,0, 0,0,-1,-1, 5,6,7,7") "}", SPX_ERR_INVALID_VALUE, "/view_projection",
     "singular"},
    {MATRIX("1,2,3,4, 5,6,7,8, 9,10,11,12, 13,14,15,16") "}", SPX_ERR_INVALID_VALUE,
     "/view_projection", "singular"},
    {MATRIX("1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,-1") "}", SPX_ERR_INVALID_VALUE, "/view_projection",
     "nothing in front"},
    {MATRIX("-1,0,0,0, 0,-1,0,0, 0,0,1.2,1, 0,0,2.2,0") "}", SPX_ERR_INVALID_VALUE,
     "/view_projection", "nothing in front"},
};

TEST_ROUNDS(bad_cameras_are_refused, SPX_COUNT(REFUSALS)) {
    spx_camera camera;
    spx_problem problem = {0};
    ck_assert_int_eq(try_camera(REFUSALS[_i].request, &camera, &problem), REFUSALS[_i].code);
    assert_problem(&problem, REFUSALS[_i].code, REFUSALS[_i].pointer, REFUSALS[_i].words);
}
