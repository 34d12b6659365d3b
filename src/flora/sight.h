/* Which bins a camera needs, and at what level of detail. */
#ifndef SPX_FLORA_SIGHT_H
#define SPX_FLORA_SIGHT_H

#include "flora/camera.h"
#include "flora/crop.h"
#include "flora/survey.h"

typedef struct spx_sight {
    spx_camera camera;
    spx_sets sets;
    double margin_m;
    double distance_m[SPX_SET_COUNT];
    double detail;  /* 2 chooses levels as if everything were twice as large */
    int64_t budget; /* of instances, or -1 */
} spx_sight;

#define SPX_SIGHT_FIELDS SPX_CAMERA_FIELDS " sets margin distance detail budget"

/* From an object whose fields have been checked. */
spx_err spx_sight_read(const spx_json *request, spx_sight *out);

/* An array of set names; both when absent. */
spx_sets spx_sets_read(spx_json json);

/* The single bins that may have something in sight, judged before they are grown. */
spx_err spx_sight_survey(const spx_sight *sight, const spx_land *land, const spx_tile_store *store,
                         spx_survey *out, spx_problem *problem);

typedef struct spx_sighting {
    const spx_crop *crop; /* whole */
    double distance_m;
    uint32_t lod;
} spx_sighting;

/* Given each sighting's crop, moves those in sight to the front, from near to far, chooses their
 * levels and returns their count. No level is chosen that would leave a bin empty. */
size_t spx_sight_choose(const spx_sight *sight, spx_sighting *sightings, size_t count,
                        bool *out_over_budget);

#endif
