/* Both kinds of request become inward planes in world space, in double precision: 131 km from the
 * origin a float is good to only 16 mm, and a far plane taken from a float matrix to tens of
 * metres. cglm works only relative to the eye, where its numbers are small. */
#include "core/culling/camera.h"

#include <cglm/cglm.h>
#include <float.h>
#include <string.h>

#include "core/base/limits.h"

enum { SIDES = 4 };

/* A camera may look at the world from outside it. */
static const double MAX_PLACE_M = 8.0 * SPX_MAX_COORDINATE_M;

/* A plane further than this from the eye cuts nothing out of the world. */
static const double HORIZON_M = 32.0 * SPX_MAX_COORDINATE_M;

/* More than the angle by which rounding in cglm can turn a plane. The sides are opened by it. */
static const double FLOAT_ERROR_RAD = 2e-6;

/* The sine of an angle too small to take a direction from. */
static const double PARALLEL = 1e-9;

static double dot(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static double length(const double v[3]) {
    return hypot(hypot(v[0], v[1]), v[2]);
}

static void cross(const double a[3], const double b[3], double out[3]) {
    for (int i = 0; i < 3; i++) {
        out[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
    }
}

/* Divides `count` numbers by the length of the first three, and returns that. Leaves zero alone. */
static double normalise(double *v, int count) {
    double size = length(v);
    for (int i = 0; i < count && size > 0; i++) {
        v[i] /= size;
    }
    return size;
}

static double height_above(const double plane[4], const double point[3]) {
    return dot(plane, point) + plane[3];
}

static void mix(double p, const double a[4], double q, const double b[4], double out[4]) {
    for (int i = 0; i < 4; i++) {
        out[i] = p * a[i] + q * b[i];
    }
}

static void add_plane(spx_camera *camera, const double plane[4]) {
    normalise(memcpy(camera->planes[camera->plane_count++], plane, sizeof *camera->planes), 4);
}

/* The blend of two planes that runs along `axis`, if they face opposite ways along it. What is
 * inside both is inside any blend, so this can never rule out too much. */
static bool eliminate(const double a[4], const double b[4], int axis, double out[4]) {
    if (!(a[axis] > 0 && b[axis] < 0)) {
        return false;
    }
    double span = a[axis] - b[axis];
    mix(-b[axis] / span, a, a[axis] / span, b, out);
    out[axis] = 0;
    return normalise(out, 4) > PARALLEL;
}

/* From the outline along `axis`, which starts at `first`, the frustum's ends on the next axis. */
static void add_ends(spx_camera *camera, int first, int axis) {
    int kept = (axis + 1) % 3;
    double offsets[2] = {INFINITY, INFINITY};
    for (int a = first; a < camera->outline_count; a++) {
        for (int b = first; b < camera->outline_count; b++) {
            double end[4];
            if (eliminate(camera->outline[a], camera->outline[b], (axis + 2) % 3, end)) {
                offsets[end[kept] > 0] = fmin(offsets[end[kept] > 0], end[3]);
            }
        }
    }
    for (int side = 0; side < 2; side++) {
        if (isfinite(offsets[side])) {
            double *end = camera->outline[camera->outline_count++];
            end[kept] = side ? 1 : -1;
            end[3] = offsets[side];
        }
    }
}

/* Fourier-Motzkin elimination. With the frustum's own planes this gives every axis that can
 * separate it from a box, and it needs no corners, which an endless frustum does not have. */
static void add_outline(spx_camera *camera, int axis) {
    int first = camera->outline_count;
    for (int a = 0; a < camera->plane_count; a++) {
        if (camera->planes[a][axis] == 0) {
            memcpy(camera->outline[camera->outline_count++], camera->planes[a], sizeof(double[4]));
        }
        for (int b = 0; b < camera->plane_count; b++) {
            double edge[4];
            if (eliminate(camera->planes[a], camera->planes[b], axis, edge)) {
                memcpy(camera->outline[camera->outline_count++], edge, sizeof edge);
            }
        }
    }
    add_ends(camera, first, axis);
}

/* A request's `camera`. */
typedef struct view {
    double position[3], forward[3], up[3];
    bool orthographic;
    double height, aspect; /* the height is as spx_camera's view_height */
    double near_m, far_m;
} view;

/* Makes `up` a unit vector square to `forward`. Straight down, the top of the screen is -Z, as it
 * is for a camera that faces -Z and tips forward; +Y counts as no `up`, since engines send it. */
static void square_up(spx_json at, view *v) {
    double right[3];
    normalise(v->up, 3);
    cross(v->forward, v->up, right);
    if (length(right) < PARALLEL && v->up[1] == 1) {
        cross(v->forward, (const double[]){0, 0, v->forward[1]}, right);
    }
    if (normalise(right, 3) < PARALLEL) {
        spx_json_fail(at, SPX_ERR_INVALID_VALUE,
                      "'up' is zero or lies along the line of sight, so it does not say how the "
                      "screen is turned. Give another, or leave it out.");
    }
    cross(right, v->forward, v->up);
}

static void read_pose(const spx_json *json, view *v) {
    double target[3] = {0};
    spx_json_numbers(spx_json_need(json, "position"), 3, -MAX_PLACE_M, MAX_PLACE_M, v->position);
    spx_json_numbers(spx_json_need(json, "target"), 3, -MAX_PLACE_M, MAX_PLACE_M, target);
    spx_json_numbers(spx_json_at(json, "up"), 3, -MAX_PLACE_M, MAX_PLACE_M, v->up);
    for (int i = 0; i < 3; i++) {
        v->forward[i] = target[i] - v->position[i];
    }
    if (normalise(v->forward, 3) < 1e-9) {
        spx_json_fail(spx_json_at(json, "target"), SPX_ERR_INVALID_VALUE,
                      "'target' is where the camera stands. Give a point that it looks at.");
    }
    square_up(spx_json_at(json, "up"), v);
}

static void read_lens(const spx_json *json, view *v) {
    int kind;
    spx_json size = spx_json_one_of(json, "fov_y ortho_height", true, &kind);
    spx_json near = spx_json_at(json, "near");
    spx_json far = spx_json_at(json, "far");
    v->orthographic = kind == 1;
    if (v->orthographic) {
        v->height = spx_json_number(size, 0.001, MAX_PLACE_M, 1);
        v->near_m = spx_json_number(near, -MAX_PLACE_M, MAX_PLACE_M, 0);
    } else {
        v->height = 2 * tan(spx_json_number(size, 0.01, 179, 1) * SPX_PI / 360);
        v->near_m = spx_json_number(near, 0, MAX_PLACE_M, 0.1);
    }
    v->aspect = spx_json_number(spx_json_at(json, "aspect"), 0.01, 100, 16.0 / 9);
    v->far_m = spx_json_number(far, -MAX_PLACE_M, DBL_MAX, 1000);
    if (v->far_m <= v->near_m) {
        spx_json_fail(far.node ? far : near, SPX_ERR_INVALID_VALUE,
                      "'far' is %.12g, and must be beyond 'near', which is %.12g. Change one.",
                      v->far_m, v->near_m);
    }
}

/* Half the screen's width or height, opened by what cglm may lose over the depth of the view. */
static float half_extent(const view *v, double extent) {
    if (!v->orthographic) {
        return (float)tan(atan(extent / 2) + FLOAT_ERROR_RAD);
    }
    double across_world_m = length(v->position) + 2 * SPX_MAX_COORDINATE_M;
    double depth_m = fmin(fmax(-v->near_m, v->far_m), across_world_m);
    return (float)(extent / 2 + FLOAT_ERROR_RAD * (depth_m + v->height * (1 + v->aspect)));
}

/* Only the sides are taken from cglm's matrix, so its depth range is arbitrary. */
static void add_sides(const view *v, spx_camera *camera) {
    float x = half_extent(v, v->height * v->aspect);
    float y = half_extent(v, v->height);
    mat4 projection;
    if (v->orthographic) {
        glm_ortho(-x, x, -y, y, 1, 2, projection);
    } else {
        glm_frustum(-x, x, -y, y, 1, 2, projection);
    }
    vec3 forward = {(float)v->forward[0], (float)v->forward[1], (float)v->forward[2]};
    vec3 up = {(float)v->up[0], (float)v->up[1], (float)v->up[2]};
    mat4 turn;
    mat4 both;
    vec4 planes[6];
    glm_look(GLM_VEC3_ZERO, forward, up, turn);
    glm_mat4_mul(projection, turn, both);
    glm_frustum_planes(both, planes);
    for (int i = 0; i < SIDES; i++) {
        double plane[4] = {planes[i][0], planes[i][1], planes[i][2], planes[i][3]};
        plane[3] -= dot(plane, v->position);
        add_plane(camera, plane);
    }
}

static spx_err read_view(const spx_json *json, spx_camera *camera) {
    view v = {.up = {0, 1, 0}};
    spx_json_object(*json, "position target up fov_y ortho_height aspect near far");
    read_pose(json, &v);
    read_lens(json, &v);
    SPX_TRY(spx_json_status(*json));
    camera->orthographic = v.orthographic;
    camera->view_height = v.height;
    for (int i = 0; i < 3; i++) {
        camera->forward[i] = v.forward[i];
        camera->eye[i] = v.position[i] + (v.orthographic ? v.near_m * v.forward[i] : 0);
    }
    add_sides(&v, camera);
    const double *f = v.forward;
    double depth_m = dot(f, v.position);
    add_plane(camera, (const double[]){f[0], f[1], f[2], -depth_m - v.near_m});
    if (v.far_m < HORIZON_M) {
        add_plane(camera, (const double[]){-f[0], -f[1], -f[2], depth_m + v.far_m});
    }
    return SPX_OK;
}

#define DEPTH_RANGES "-1..1 0..1 1..0"
typedef enum depth_range { DEPTH_SIGNED, DEPTH_UNIT, DEPTH_REVERSED } depth_range;

/* A request's `view_projection`, as functions of a world point: the rows that give clip x, y and w,
 * and the ends of the depth range, which are positive inside it. */
typedef struct clip {
    double x[4], y[4], w[4];
    double near[4], far[4];
} clip;

static clip clip_of(const double columns[16], depth_range range) {
    clip c;
    double z[4];
    for (int i = 0; i < 4; i++) {
        c.x[i] = columns[4 * i];
        c.y[i] = columns[4 * i + 1];
        z[i] = columns[4 * i + 2];
        c.w[i] = columns[4 * i + 3];
    }
    mix(range == DEPTH_SIGNED, c.w, 1, z, range == DEPTH_REVERSED ? c.far : c.near);
    mix(1, c.w, -1, z, range == DEPTH_REVERSED ? c.near : c.far);
    return c;
}

/* The point on all three planes, if there is just one and it is not absurdly far away. */
static bool meet(const double a[4], const double b[4], const double c[4], double out[3]) {
    double p[3][4];
    const double *given[3] = {a, b, c};
    for (int i = 0; i < 3; i++) {
        normalise(memcpy(p[i], given[i], sizeof p[i]), 4);
    }
    double across[3][3];
    for (int i = 0; i < 3; i++) {
        cross(p[(i + 1) % 3], p[(i + 2) % 3], across[i]);
    }
    double volume = dot(p[0], across[0]);
    if (fabs(volume) < PARALLEL) {
        return false;
    }
    for (int i = 0; i < 3; i++) {
        out[i] =
            -(p[0][3] * across[0][i] + p[1][3] * across[1][i] + p[2][3] * across[2][i]) / volume;
    }
    return length(out) < 1e12;
}

/* The eye is where clip x, y and w are all zero. The matrix is singular if z is zero there too. */
static bool find_perspective(const clip *c, spx_camera *camera) {
    if (!meet(c->x, c->y, c->w, camera->eye)) {
        return false;
    }
    memcpy(camera->forward, c->w, sizeof camera->forward);
    double depth_scale = normalise(camera->forward, 3);
    double upwards[3]; /* the part of y that is square to forward: a screen may be off centre */
    cross(c->y, camera->forward, upwards);
    camera->view_height = 2 * depth_scale / length(upwards);
    double rounding = 1e-13 * (length(c->near) + length(c->far)) * (1 + length(camera->eye));
    return fabs(height_above(c->near, camera->eye)) > rounding;
}

static bool find_orthographic(const clip *c, spx_camera *camera) {
    if (c->w[3] == 0 || !meet(c->x, c->y, c->near, camera->eye)) {
        return false;
    }
    memcpy(camera->forward, c->near, sizeof camera->forward);
    normalise(camera->forward, 3);
    camera->view_height = 2 * c->w[3] / length(c->y);
    return true;
}

/* Whether a corner of a perspective view leads into the plane. Its middle need not, since a mirror
 * or a water surface may have set the near plane at a slant. */
static bool some_ray_enters(const spx_camera *camera, const double plane[4]) {
    bool enters = false;
    for (int corner = 0; corner < 4; corner++) {
        double ray[3];
        cross(camera->planes[corner % 2], camera->planes[2 + corner / 2], ray);
        enters |= dot(ray, plane) * dot(ray, camera->forward) > 0;
    }
    return enters;
}

/* Adds the ends that are not at infinity, and says whether there is room between them. It treats
 * both alike, so a perspective camera sees the same if its depth runs the other way than stated. */
static bool add_depth_ends(const clip *c, spx_camera *camera) {
    bool opens = false;
    const double *ends[] = {c->near, c->far};
    for (int i = 0; i < 2; i++) {
        double at_eye = height_above(ends[i], camera->eye);
        if (at_eye < length(ends[i]) * (HORIZON_M + length(camera->eye))) {
            add_plane(camera, ends[i]);
        }
        opens |= at_eye < 0 && some_ray_enters(camera, ends[i]);
    }
    return camera->orthographic ? c->w[3] > 0 : opens;
}

static spx_err read_matrix(spx_json at, depth_range range, spx_camera *camera) {
    double columns[16] = {0};
    spx_json_numbers(at, 16, -1e30, 1e30, columns);
    SPX_TRY(spx_json_status(at));
    clip c = clip_of(columns, range);
    camera->orthographic = length(c.w) <= 1e-12 * fabs(c.w[3]);
    bool found =
        camera->orthographic ? find_orthographic(&c, camera) : find_perspective(&c, camera);
    if (!found || fabs(log10(fabs(camera->view_height))) > 12) {
        return SPX_JSON_FAIL(at, INVALID_VALUE,
                             "'view_projection' is singular, so it describes no camera. Give the "
                             "projection times the view matrix, column by column.");
    }
    for (int i = 0; i < SIDES; i++) {
        double side[4];
        mix(1, c.w, i % 2 ? -1 : 1, i < 2 ? c.x : c.y, side);
        add_plane(camera, side);
    }
    if (!add_depth_ends(&c, camera)) {
        return SPX_JSON_FAIL(at, INVALID_VALUE,
                             "'view_projection' has nothing in front of it within its depth range. "
                             "Check 'depth', and that the matrix is given column by column.");
    }
    return SPX_OK;
}

spx_err spx_camera_read(const spx_json *request, spx_camera *out) {
    int kind;
    spx_json given = spx_json_one_of(request, "camera view_projection", true, &kind);
    spx_json depth = spx_json_at(request, "depth");
    if (kind == 0 && spx_json_present(depth)) {
        return SPX_JSON_FAIL(
            depth, INVALID_VALUE,
            "'depth' describes a 'view_projection'. Leave it out with a 'camera'.");
    }
    depth_range range = (depth_range)spx_json_choice(depth, DEPTH_RANGES, DEPTH_SIGNED);
    spx_camera camera = {0};
    SPX_TRY(kind == 1 ? read_matrix(given, range, &camera) : read_view(&given, &camera));
    for (int axis = 0; axis < 3; axis++) {
        add_outline(&camera, axis);
    }
    *out = camera;
    return SPX_OK;
}

/* The greatest value of dot(direction, p) for a point p of the bounds. */
static double reach_along(const double direction[3], const spx_bounds *bounds) {
    double reach = 0;
    for (int i = 0; i < 3; i++) {
        reach += direction[i] * (direction[i] > 0 ? bounds->max[i] : bounds->min[i]);
    }
    return reach;
}

/* The micrometre covers rounding in double precision. */
static bool reaches_inside(const double (*planes)[4], int count, const spx_bounds *bounds) {
    for (int i = 0; i < count; i++) {
        if (reach_along(planes[i], bounds) + planes[i][3] < -1e-6) {
            return false;
        }
    }
    return true;
}

bool spx_camera_sees(const spx_camera *camera, const spx_bounds *bounds) {
    return reaches_inside(camera->planes, camera->plane_count, bounds) &&
           reaches_inside(camera->outline, camera->outline_count, bounds);
}

double spx_camera_distance_m(const spx_camera *camera, const spx_bounds *bounds) {
    if (camera->orthographic) {
        const double *f = camera->forward;
        double least = -reach_along((const double[]){-f[0], -f[1], -f[2]}, bounds);
        return fmax(0, least - dot(f, camera->eye));
    }
    double gap[3];
    for (int i = 0; i < 3; i++) {
        gap[i] = spx_clamp(camera->eye[i], bounds->min[i], bounds->max[i]) - camera->eye[i];
    }
    return sqrt(dot(gap, gap));
}

double spx_camera_magnification(const spx_camera *camera, const spx_bounds *bounds) {
    if (camera->orthographic) {
        return 1 / camera->view_height;
    }
    return 1 / (camera->view_height * fmax(spx_camera_distance_m(camera, bounds), 0.01));
}
