/* How each form of plant, rock and debris looks from above. */
#ifndef SPX_PREVIEWS_FORMS_H
#define SPX_PREVIEWS_FORMS_H

#include "assets/previews/canvas.h"
#include "core/ecology/biome.h"

/* One instance, as it is drawn. */
typedef struct spx_figure {
    const spx_species *species;
    float x, z; /* of its root, in the picture's pixels */
    float pixels_per_m;
    float scale, yaw_turns;
    float vigour;  /* 0 to 1 */
    uint64_t bits; /* the seed of its random details */
} spx_figure;

/* Draws it and its shadow. */
void spx_figure_draw(spx_canvas *canvas, const spx_figure *figure);

/* How far from its root an instance is drawn, and how much further its shadow may fall. */
double spx_figure_radius_m(const spx_species *species, double scale);
double spx_figure_shadow_m(const spx_species *species, double scale);

#endif
