#include "core/ecology/discs.h"

bool spx_discs_add(spx_discs *discs, spx_disc disc) {
    spx_box around = spx_box_grow((spx_box){disc.x, disc.z, disc.x + 1, disc.z + 1}, disc.radius);
    around = spx_box_clip(around, discs->box);
    if (disc.radius == 0 || spx_box_is_empty(around)) {
        return true;
    }
    if (!discs->firsts) {
        discs->squares = spx_box_coarsen(discs->box, SPX_DISC_SQUARE_BITS);
        discs->firsts = spx_alloc(spx_box_area(discs->squares), sizeof *discs->firsts);
    }
    spx_box squares = spx_box_coarsen(around, SPX_DISC_SQUARE_BITS);
    if (!discs->firsts || !SPX_RESERVE(&discs->entries, spx_box_area(squares))) {
        return false;
    }
    for (int32_t z = squares.z0; z < squares.z1; z++) {
        for (int32_t x = squares.x0; x < squares.x1; x++) {
            uint32_t *first = &discs->firsts[spx_box_index(discs->squares, x, z)];
            disc.next = *first;
            discs->entries.items[discs->entries.count++] = disc;
            *first = (uint32_t)discs->entries.count;
        }
    }
    return true;
}

void spx_discs_rewind(spx_discs *discs, size_t count) {
    size_t squares = discs->entries.count > count ? spx_box_area(discs->squares) : 0;
    for (size_t i = 0; i < squares; i++) {
        while (discs->firsts[i] > count) {
            discs->firsts[i] = discs->entries.items[discs->firsts[i] - 1].next;
        }
    }
    discs->entries.count = count;
}

void spx_discs_free(spx_discs *discs) {
    spx_free(discs->firsts);
    spx_free(discs->entries.items);
    *discs = (spx_discs){0};
}
