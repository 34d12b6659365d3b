#include "support.h"

enum { COUNT = 4, LEVELS = 4 };

static const spx_look_t GUM = {sizeof GUM, LEVELS, {-5, 0, -5, 5, 20, 5}, {1, 0.4f, 0.2f, 0.06f}};

static spx_buffer_t *far_buffer(void) {
    spx_bytes *bytes = read_test_hex(VECTORS, "far.hex");
    spx_buffer_t *buffer;
    succeed(spx_buffer_create(bytes->data, bytes->size, 5, &buffer));
    spx_release(bytes);
    return buffer;
}

static spx_camera_t camera_at(double x, double z) {
    return (spx_camera_t){sizeof(spx_camera_t), .position_m = {x, 2, z}, .target_m = {x + 1, 2, z},
                          .fov_y_deg = 60};
}

/* The matrix of the list that is rooted where this one is, or NULL. */
static const float *find(const float *list, uint32_t count, const float *matrix) {
    for (uint32_t i = 0; i < count; i++, list += SPX_MATRIX_FLOATS) {
        if (list[3] == matrix[3] && list[11] == matrix[11]) {
            return list;
        }
    }
    return NULL;
}

TEST(a_list_has_every_instance_that_needs_its_level_from_an_eye_nearby) {
    spx_buffer_t *buffer = far_buffer();
    float all[COUNT][SPX_MATRIX_FLOATS], list[COUNT * SPX_MATRIX_FLOATS];
    succeed(spx_buffer_get_matrices(buffer, 0, COUNT, (double[3]){0}, all[0]));
    test_random random = {5};
    uint32_t needed[LEVELS] = {0}, listed = 0, rounds = 2000;
    for (uint32_t round = 0; round < rounds; round++) {
        double x = random_between(&random, -600, 0), z = random_between(&random, 200, 600);
        spx_camera_t then = camera_at(x, z), now = camera_at(x + random_between(&random, -2, 2), z);
        now.detail = random_between(&random, 0.87, 1.149);
        spx_eye_t eye;
        spx_viewpoint_t viewpoint = {.size = sizeof viewpoint};
        succeed(spx_camera_get_eye(&then, &eye));
        succeed(spx_camera_get_viewpoint(&now, &viewpoint));
        spx_list_def_t def = {sizeof def, round % LEVELS, round / LEVELS % 2, 1, &eye, &GUM};
        viewpoint.is_for_shadows = def.is_for_shadows;
        uint32_t count, starts[SPX_LOOK_LEVELS + 1];
        spx_draw_t draws[2 * COUNT];
        succeed(spx_buffer_list_level(buffer, 0, &def, list, &count));
        succeed(spx_buffer_sort_by_level(buffer, 0, &GUM, &viewpoint, draws, starts));
        for (uint32_t i = starts[def.level]; i < starts[def.level + 1]; i++) {
            const float *wanted = all[draws[i].index], *found = find(list, count, wanted);
            ck_assert(found && found[0] == wanted[0] && found[12] == wanted[12]);
            needed[def.level]++;
        }
        listed += count;
    }
    ck_assert(needed[0] && needed[1] && needed[2] && needed[3]);
    ck_assert_uint_lt(listed, 1.5 * (needed[0] + needed[1] + needed[2] + needed[3]));
    spx_buffer_destroy(buffer);
}
END_TEST

TEST(an_orthographic_eye_reaches_only_around_its_line_of_sight) {
    spx_camera_t above = {sizeof above, SPX_CAMERA_ORTHOGRAPHIC, {100, 50, 7},
                          {100, 0, 7},  .ortho_height_m = 30,    .aspect = 4.0 / 3};
    spx_camera_t afar = camera_at(-1000, 0);
    spx_eye_t eyes[SPX_EYES + 1];
    succeed(spx_camera_get_eye(&above, &eyes[0]));
    succeed(spx_camera_get_eye(&afar, &eyes[1]));
    ck_assert(fabsf(eyes[0].reach_m - 25) < 0.1 && eyes[0].axis[1] == -1 && eyes[1].reach_m == 0);
    const float inside_m[] = {120, 0, 7, 121, 1, 8}, outside_m[] = {160, 0, 7, 161, 1, 8};
    float inside, outside, by_both;
    succeed(spx_eyes_measure(eyes, 1, inside_m, &inside));
    succeed(spx_eyes_measure(eyes, 1, outside_m, &outside));
    succeed(spx_eyes_measure(eyes, 2, outside_m, &by_both));
    ck_assert(fabs(inside - 1.15 / 30) < 1e-6 && outside == 0 && by_both > 0 && by_both < 0.001);
    assert_refused(spx_eyes_measure(eyes, SPX_EYES + 1, inside_m, &inside), SPX_ERROR_ARGUMENT,
                   "at most");
}
END_TEST
