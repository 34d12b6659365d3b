/* The result of calibration: how many seeds a species needs at each painted density, for the number
 * asked to be left standing once patches, roots, soil and competition have thinned them. */
#ifndef SPX_ECOLOGY_SEED_CURVE_H
#define SPX_ECOLOGY_SEED_CURVE_H

#include "core/base/compiler.h"
#include "core/base/exact.h"
#include "core/base/memory.h"

enum { SPX_KNOT_COUNT = 6 };

/* Closer together near 1, where a crowded stand's curve bends. */
static const float SPX_KNOTS[SPX_KNOT_COUNT] = {0, 0.2f, 0.45f, 0.7f, 0.87f, 1};

typedef struct spx_curve {
    float asked_per_m2;          /* at density 1 */
    float yield[SPX_KNOT_COUNT]; /* plants asked for a seed, at each knot; straight between */
    float standing_per_m2;       /* at density 1; less than was asked if that cannot fit */
    float fits_per_m2;           /* if so, a lower count that was found to; 0 if none was */
} spx_curve;

/* Seeds a square metre. Never falls as density rises; 0 <= density <= 1. */
static inline float spx_curve_seeds(const spx_curve *curve, float density) {
    float yield = curve->yield[0];
    SPX_UNROLL(8)
    for (int k = 1; k < SPX_KNOT_COUNT; k++) {
        float past = density - SPX_KNOTS[k - 1], width = SPX_KNOTS[k] - SPX_KNOTS[k - 1];
        /* `past`, held between 0 and `width`, in a form with no branch to stop it vectorising. */
        float within = (fabsf(past) - fabsf(past - width) + width) / 2;
        yield += (curve->yield[k] - curve->yield[k - 1]) / width * within;
    }
    return density * curve->asked_per_m2 / (yield + 1e-30f);
}

/* A curve for each species of a biome, in its order, leaving out those kept. Immutable. */
typedef struct spx_calibration {
    spx_shared shared;
    size_t count;
    spx_curve curves[];
} spx_calibration;

#endif
