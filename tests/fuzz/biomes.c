/* Biome files. One that is accepted round-trips and grows. Only a few are calibrated, since that
 * takes far longer. */
#include "core/ecology/calibrate.h"
#include "fuzz_scene.h"

enum { CALIBRATED_ONE_IN = 1024 };

/* Within the limits, calibrating can take many seconds. */
static bool is_light(const spx_biome *biome) {
    double per_hectare = 0;
    for (size_t i = 0; i < biome->species_count; i++) {
        const spx_species *species = &biome->species[i];
        per_hectare += species->per_hectare * (1 + species->most_debris) * species->clump_count;
    }
    return per_hectare <= 20000;
}

static void check_round_trip(const spx_biome *biome) {
    spx_problem problem = {0};
    const spx_biome *again;
    expect_ok(spx_biome_parse(biome->json, strlen(biome->json), &again, &problem), &problem);
    expect(spx_digest_equal(biome->digest, again->digest), "it has another digest when read again");
    spx_release(again);
}

static void check_curves(const spx_layer *layer) {
    for (size_t i = 0; i < layer->calibration->count; i++) {
        const spx_curve *curve = &layer->calibration->curves[i];
        float figures[] = {spx_curve_seeds(curve, 0.1f), spx_curve_seeds(curve, 1),
                           curve->standing_per_m2, curve->fits_per_m2};
        fuzz_expect_finite("a curve", figures, SPX_COUNT(figures));
    }
    spx_buffer warnings = {0};
    spx_calibration_warn(layer->biome, layer->calibration, &warnings);
    spx_buffer_free(&warnings);
}

void fuzz_one(fuzz_bytes input) {
    spx_problem problem = {0};
    const spx_biome *biome;
    if (!fuzz_accepts(spx_biome_parse(input.data, input.size, &biome, &problem), &problem)) {
        return;
    }
    check_round_trip(biome);
    fuzz_scene s;
    fuzz_scene_open(&s);
    s.guest = biome;
    s.calibrates = is_light(biome) && biome->digest.low % CALIBRATED_ONE_IN == 0;
    if (fuzz_scene_plant(&s, "guest")) {
        check_curves(&s.scene->land.plan->layers[0]);
        fuzz_scene_check_growth(&s);
    }
    fuzz_scene_close(&s);
    spx_release(biome);
}
