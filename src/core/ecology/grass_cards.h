/* Placing grass cards, the small quads that dense grass is drawn with. They are too many to
 * compete, and white noise looks blotchy, so their seeds come from progressive blue noise: any
 * threshold, and so any level of detail, is evenly spread.
 *
 * The noise is one 32 m square, repeated. To hide that, the plane is sheared at random along X and
 * then along Z, and a little along X again, since the first shear moves a whole row of repeats
 * alike. Shears keep areas, and map the lattice one to one, so density is untouched and no
 * two cards meet. */
#ifndef SPX_ECOLOGY_GRASS_CARDS_H
#define SPX_ECOLOGY_GRASS_CARDS_H

#include "core/ecology/plot.h"

/* No threshold above this brings more cards. */
enum { SPX_MOST_CARDS_PER_M2 = 2048 };

/* Appends the kind's cards in a box within the plot's, once the grass stratum has grown. */
spx_err spx_cards_lay(spx_plot *plot, uint16_t kind, spx_box box, spx_instances *out);

#endif
