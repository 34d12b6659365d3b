#include "core/base/exact.h"
#include "core/bin_format/bin.h"
#include "harness.h"

/* Rodrigues' formula, about a unit axis. */
static void turn(double v[3], const double axis[3], double angle) {
    double along = (axis[0] * v[0] + axis[1] * v[1] + axis[2] * v[2]) * (1 - cos(angle));
    const double was[3] = {v[0], v[1], v[2]};
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3;
        int k = (i + 2) % 3;
        double across = axis[j] * was[k] - axis[k] * was[j];
        v[i] = was[i] * cos(angle) + across * sin(angle) + axis[i] * along;
    }
}

static void scale_then_yaw_then_lean(spx_record record, int axis, double out[3]) {
    out[0] = out[1] = out[2] = 0;
    out[axis] = record.scale / 4096.0;
    turn(out, (const double[]){0, 1, 0}, record.yaw / 65536.0 * 2 * SPX_PI);
    double level = hypot(record.up_x, record.up_z);
    if (level > 0) {
        turn(out, (const double[]){record.up_z / level, 0, -record.up_x / level},
             asin(fmin(1, level / 127)));
    }
}

TEST(matrices_follow_the_definition_for_every_up_vector) {
    test_random random = {1};
    for (int up = 0; up <= UINT16_MAX; up++) {
        uint8_t bytes[SPX_RECORD_BYTES];
        spx_store_u64(bytes, random_bits(&random));
        spx_store_u64(bytes + 8, random_bits(&random));
        spx_store_f32(bytes + 4, (float)random_between(&random, -1e5, 1e5));
        spx_store_u16(bytes + 12, (uint16_t)up);
        spx_record record = spx_record_load(bytes);
        float m[16];
        spx_record_matrix(record, m);
        for (int column = 0; column < 3; column++) {
            double want[3];
            scale_then_yaw_then_lean(record, column, want);
            for (int row = 0; row < 3; row++) {
                expect(fabs(m[4 * row + column] - want[row]) < 2e-6, "up %d, column %d", up,
                       column);
            }
        }
        expect(m[3] * 1024 == record.x && m[7] == record.y_m && m[11] * 1024 == record.z, "place");
        expect(roundf(m[12] * 255) == record.vigour && roundf(m[13] * 255) == record.phase &&
                   m[14] * 4096 == record.scale && m[15] == 0,
               "custom values");
    }
}

TEST(a_quarter_turn_takes_z_to_x_exactly) {
    float m[16];
    spx_record_matrix((spx_record){.yaw = 1 << 14, .scale = SPX_SCALE_ONE}, m);
    const float want[12] = {0, 0, 1, 0, 0, 1, 0, 0, -1, 0, 0, 0};
    for (size_t i = 0; i < SPX_COUNT(want); i++) {
        ck_assert(m[i] == want[i]);
    }
}
