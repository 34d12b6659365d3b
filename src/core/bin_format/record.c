/* What a record means. Matrices are hashed with their buffer, so the maths is exact.h's. */
#include "core/bin_format/bin.h"

#include "core/base/exact.h"
#include "core/base/geometry.h"

/* The shortest turn from +Y to the record's up vector. That never points below the horizon, so
 * 1 + y is at least 1. */
static void lean_matrix(spx_record record, double out[3][3]) {
    double x = (double)record.up_x / SPX_UP_ONE;
    double z = (double)record.up_z / SPX_UP_ONE;
    double level = x * x + z * z;
    double y = sqrt(SPX_MAX(0, 1 - level));
    if (level > 1) {
        x /= sqrt(level);
        z /= sqrt(level);
    }
    double k = 1 / (1 + y);
    const double rows[3][3] = {
        {1 - x * x * k, x, -x * z * k},
        {-x, y, -z},
        {-x * z * k, z, 1 - z * z * k},
    };
    memcpy(out, rows, sizeof rows);
}

void spx_record_matrix(spx_record record, float out[static 16]) {
    double scale = (double)record.scale / SPX_SCALE_ONE;
    double sine = spx_sin_turns(record.yaw * 0x1p-16);
    double cosine = spx_cos_turns(record.yaw * 0x1p-16);
    double lean[3][3];
    lean_matrix(record, lean);
    for (int row = 0; row < 3; row++) {
        const double *l = lean[row];
        out[4 * row] = (float)((l[0] * cosine - l[2] * sine) * scale);
        out[4 * row + 1] = (float)(l[1] * scale);
        out[4 * row + 2] = (float)((l[0] * sine + l[2] * cosine) * scale);
    }
    out[3] = (float)record.x / SPX_LATTICE;
    out[7] = record.y_m;
    out[11] = (float)record.z / SPX_LATTICE;
    out[12] = (float)record.vigour / UINT8_MAX;
    out[13] = (float)record.phase / UINT8_MAX;
    out[14] = (float)scale;
    out[15] = 0;
}
