/* A spatial index of discs, such as the footprints of trunks, for finding those that cover a point.
 * Lengths are in lattice units. */
#ifndef SPX_ECOLOGY_DISCS_H
#define SPX_ECOLOGY_DISCS_H

#include "core/base/geometry.h"
#include "core/base/memory.h"

typedef struct spx_disc {
    int32_t x, z, radius;
    uint16_t kind; /* of the instance that it lies around */
    uint32_t next; /* in its square's list: 1 + an index, or 0 */
} spx_disc;

enum { SPX_DISC_SQUARE_BITS = SPX_LATTICE_BITS };

typedef struct spx_discs {
    spx_box box;
    spx_box squares;
    uint32_t *firsts;
    SPX_ARRAY(spx_disc) entries;
} spx_discs;

/* Only points in the box may be asked about. */
static inline spx_discs spx_discs_empty(spx_box box) {
    return (spx_discs){.box = box};
}

/* False when memory is short. */
bool spx_discs_add(spx_discs *discs, spx_disc disc);

/* Takes out all that were added since there were `count` entries. */
void spx_discs_rewind(spx_discs *discs, size_t count);

void spx_discs_free(spx_discs *discs);

static inline bool spx_is_within(int32_t dx, int32_t dz, int32_t radius) {
    return (int64_t)dx * dx + (int64_t)dz * dz < (int64_t)radius * radius;
}

/* The place in `firsts` for a point. */
static inline int32_t spx_discs_square(const spx_discs *discs, int32_t x, int32_t z) {
    return spx_box_place(discs->squares, x >> SPX_DISC_SQUARE_BITS, z >> SPX_DISC_SQUARE_BITS);
}

/* The next disc after `after` (NULL at first) that covers the point, or NULL. */
static inline const spx_disc *spx_discs_over(const spx_discs *discs, int32_t x, int32_t z,
                                             const spx_disc *after) {
    if (!discs->firsts) {
        return NULL;
    }
    uint32_t link = after ? after->next : discs->firsts[spx_discs_square(discs, x, z)];
    while (link) {
        const spx_disc *disc = &discs->entries.items[link - 1];
        if (spx_is_within(x - disc->x, z - disc->z, disc->radius)) {
            return disc;
        }
        link = disc->next;
    }
    return NULL;
}

#endif
