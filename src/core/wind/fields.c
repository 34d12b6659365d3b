#include "core/wind/fields.h"

#include "core/base/exact.h"

/* One that is of unit length already is left alone, or each round trip could move its last bit. */
spx_point spx_wind_read_direction(spx_json at, spx_point fallback) {
    double n[2] = {0};
    if (!spx_json_numbers(at, 2, -1e9, 1e9, n)) {
        return fallback;
    }
    double longer = SPX_MAX(fabs(n[0]), fabs(n[1]));
    if (longer == 0) {
        spx_json_fail(at, SPX_ERR_INVALID_VALUE,
                      "'direction' is zero, so it points nowhere. Give [x, z] of where the wind "
                      "blows to, such as [1, 0].");
        return fallback;
    }
    if (fabs(n[0] * n[0] + n[1] * n[1] - 1) < 1e-14) {
        return (spx_point){n[0], n[1]};
    }
    double x = n[0] / longer;
    double z = n[1] / longer;
    double length = sqrt(x * x + z * z);
    return (spx_point){x / length, z / length};
}
