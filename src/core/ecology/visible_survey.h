/* The bins that are worth growing for a camera. */
#ifndef SPX_ECOLOGY_VISIBLE_SURVEY_H
#define SPX_ECOLOGY_VISIBLE_SURVEY_H

#include "core/ecology/far_bin.h"

/* The single bins that may have something in sight, judged before they are grown. Of a land
 * that is cut into far bins, those that are far from the camera, as plants; of any other, the rest.
 * Only those that overlap `within` are looked at. */
spx_err spx_survey_visible(const spx_culling *culling, const spx_land *land, spx_rect within,
                           const spx_tile_store *store,
                           const double model_reach_m[static SPX_SET_COUNT], spx_survey *out,
                           spx_problem *problem);

#endif
