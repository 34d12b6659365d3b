#include "core/ecology/generator.h"

#include <assert.h>

#include "core/ecology/plot.h"

static const spx_generator generators[] = {
    {.version = 1, .grow_stratum = spx_plot_grow_stratum},
};
_Static_assert(SPX_COUNT(generators) == SPX_GENERATOR, "a row for each version");

const spx_generator *spx_generator_of(int version) {
    assert(version >= 1 && version <= SPX_GENERATOR);
    return &generators[version - 1];
}
