/* The versions of the generator. A scene names one, and grows the same plants with it for ever.
 *
 * This is the one place where a version chooses code: what differs between versions is a member of
 * the struct, and nothing else may test the number. It is part of every cache key. */
#ifndef SPX_ECOLOGY_GENERATOR_H
#define SPX_ECOLOGY_GENERATOR_H

#include "core/ecology/biome.h"

/* The latest, which new scenes use. */
enum { SPX_GENERATOR = 1 };

struct spx_plot;

/* Adds sprouts to a plot just before they compete. */
typedef spx_err (*spx_sower)(void *user, struct spx_plot *plot);

typedef struct spx_generator {
    int version;
    /* As spx_plot_grow_with, through which bins, previews, `explain` and calibration all grow. */
    spx_err (*grow_stratum)(struct spx_plot *plot, spx_stratum stratum, spx_sower extra,
                            void *user);
} spx_generator;

/* `version` is from 1 to SPX_GENERATOR. */
const spx_generator *spx_generator_of(int version);

#endif
