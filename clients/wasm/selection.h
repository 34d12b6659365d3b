/* Sorts a model's runs into a list for each of its levels, for the web renderer.
 *
 * Invariant: an instance is listed under every level that it needs from any view that is near the
 * one given. The shader then gives each level its exact share of the pixels. */
#ifndef SPX_WEB_SELECTION_H
#define SPX_WEB_SELECTION_H

#include "run.h"

enum { SPX_WEB_PLANES = 6 };

typedef struct spx_web_view {
    double eye_m[3], forward[3];
    double planes[4 * SPX_WEB_PLANES]; /* normals that point inwards, and offsets from the eye */
    double magnification;              /* as of a spx_viewpoint_t */
    double slack_m;                    /* how far the eye of a near view may be */
    double grass_reach_m;
    double near_shadows_m, far_shadows_m; /* the depths of the nearest cascade, and of them all */
    uint32_t is_orthographic;
} spx_web_view;

/* A list's first `kept` instances are as they were after the model's last selection. */
typedef struct spx_web_list {
    uint32_t count, kept;
    uint32_t near_count; /* of a list of casters: those that the nearest cascade needs */
    uint32_t room;
    spx_web_record *records; /* of the instances from `kept` on */
    spx_web_extra *extras;
} spx_web_list;

typedef struct spx_web_model spx_web_model;

/* At scale 1, nothing of it is further than radius_m from its root. NULL if the look is refused, or
 * memory is short. */
SPX_API spx_web_model *spx_web_model_create(const spx_look_t *look, double radius_m,
                                            uint32_t ends_in_impostor, uint32_t casts_shadow);
SPX_API void spx_web_model_destroy(spx_web_model *model);

/* Gives a list for each level of the picture, and then one for each level of shadows. They hold
 * until the next call, for any model. NULL if memory is short. */
SPX_API const spx_web_list *spx_web_model_select(spx_web_model *model, const spx_web_view *view,
                                                 const spx_web_run *const *runs, uint32_t count);

#endif
