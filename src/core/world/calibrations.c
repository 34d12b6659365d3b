#include "core/world/calibrations.h"

#include "core/ecology/calibrate.h"

bool spx_calibrations_add(spx_calibrations *list, spx_digest key,
                          const spx_calibration *calibration) {
    if (!SPX_PUSH(list, (spx_kept_calibration){key, calibration})) {
        return false;
    }
    spx_retain(calibration);
    return true;
}

void spx_calibrations_free(spx_calibrations *list) {
    for (size_t i = 0; i < list->count; i++) {
        spx_release(list->items[i].calibration);
    }
    spx_free(list->items);
    *list = (spx_calibrations){0};
}

static spx_err find_none(void *user, const char *name, spx_json at, const spx_biome **out) {
    (void)user, (void)out;
    return SPX_JSON_FAIL(at, UNKNOWN_BIOME,
                         "There is no library to take the biome '%s' from. Do that on a server.",
                         name);
}

static spx_err calibrate_once(void *user, const spx_generator *generator, const spx_biome *biome,
                              const spx_calibration **out, spx_problem *problem) {
    spx_calibrations *list = user;
    spx_digest key = spx_calibration_key(generator, biome);
    for (size_t i = 0; i < list->count; i++) {
        if (spx_digest_equal(list->items[i].key, key)) {
            *out = spx_retain(list->items[i].calibration);
            return SPX_OK;
        }
    }
    SPX_TRY(spx_calibrate(generator, biome, NULL, out, problem));
    spx_calibrations_add(list, key, *out); /* if it cannot be kept, it is worked out again */
    return SPX_OK;
}

spx_biome_provider spx_calibrations_provider(spx_calibrations *list) {
    return (spx_biome_provider){list, .find = find_none, .calibrate = calibrate_once};
}
