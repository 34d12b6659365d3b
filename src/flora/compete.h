/* Competition for room within one stratum.
 *
 * Two sprouts are rivals if they are nearer than their radii together, or at one place. A sprout
 * loses to an older rival of its own cohort, whether or not that one survives, and to a survivor
 * of an earlier cohort. Letting only survivors win would pack closer, but then one new seed could
 * start a cascade across the map. This way each cohort carries a change one spacing at most. */
#ifndef SPX_FLORA_COMPETE_H
#define SPX_FLORA_COMPETE_H

#include "flora/sprout.h"

/* Marks the losers SPX_SPROUT_LOST. Most sprouts should lie in `box`.
 * With `banded_apart`, species whose bands keep them apart are no rivals: calibration lifts
 * the bands themselves. Adds to *work, as a plot counts it. False when memory is short. */
bool spx_compete(spx_sprouts *sprouts, spx_box box, const spx_plan *plan, bool banded_apart,
                 size_t *work);

#endif
