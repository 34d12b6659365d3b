/* The bins that are worth growing for a camera. */
#ifndef SPX_FLORA_SIGHT_H
#define SPX_FLORA_SIGHT_H

#include "flora/crop.h"
#include "flora/survey.h"
#include "sight/choice.h"

/* The single bins that may have something in sight, judged before they are grown. */
spx_err spx_sight_survey(const spx_sight *sight, const spx_land *land, const spx_tile_store *store,
                         spx_survey *out, spx_problem *problem);

#endif
