#include "core/maps/band.h"

spx_band spx_band_read(spx_json json, spx_band whole) {
    double ends[2];
    if (!spx_json_numbers(json, 2, whole.min, whole.max, ends)) {
        return whole;
    }
    if (ends[0] > ends[1]) {
        spx_json_fail(json, SPX_ERR_INVALID_VALUE,
                      "'%s' runs from %g down to %g. Give [min, max], the lesser first.", json.key,
                      ends[0], ends[1]);
        return whole;
    }
    return (spx_band){ends[0], ends[1], SPX_MIN((ends[1] - ends[0]) / 4, whole.soft_edge)};
}
