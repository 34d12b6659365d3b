/* A mirror of spxWindAtPlant and spxBend in proto/shaders. The published vectors tie the two
 * together: this is held to them here, and the shaders are in a browser. */
#ifndef SPX_TESTS_WIND_BEND_H
#define SPX_TESTS_WIND_BEND_H

#include "core/wind/wind_at_time.h"

typedef struct triple {
    double x, y, z;
} triple;

typedef struct plant {
    spx_point root_m;
    double height_m, phase;
} plant;

double length_of(triple v);

/* Where a vertex goes, as an offset from the root. */
triple bend(const spx_wind_moment *moment, plant p, triple offset_m, triple color);

#endif
