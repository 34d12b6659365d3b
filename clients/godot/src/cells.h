/* The buffers of the MultiMeshes. A list is the instances that may need one level of one model. It
 * is cut into square cells, each of which is one MultiMesh: small where they are costly to draw, so
 * that Godot can cull them, and large where they are not, for few draw calls.
 *
 * Invariant: after cells_update, each cell is good for eyes within its slack of the present ones.
 * Only the cells whose buffers differ are reported. A cell keeps what it took from each batch, so a
 * change to some bins lists only those again. */
#ifndef SPX_GODOT_CELLS_H
#define SPX_GODOT_CELLS_H

#include "bins.h"

/* A transform, a colour and custom data. Compatibility garbles a MultiMesh that has custom data and
 * no colours, so each has white. */
enum { INSTANCE_FLOATS = 20 };

typedef struct draw_list {
    int32_t id;
    uint32_t model, level, is_for_shadows;
    float cell_m;   /* a power of two; it is halved while a cell could hold too many */
    float radius_m; /* how far from its root an instance reaches, at scale 1 */
    spx_look_t look;
    spx_level_range_t range;
    bool is_removed; /* it goes, with its cells, at the next update */
    ARRAY(struct cell) cells;
    size_t latest_cell; /* the last that was looked for, and most likely the next */
} draw_list;

typedef struct eye_set {
    spx_eye_t eyes[SPX_EYES];
    uint32_t count;
} eye_set;

typedef struct cell_place {
    int32_t list, side_m, x, z;
} cell_place;

/* A cell with no instances has gone. */
typedef struct cell_change {
    cell_place place;
    const float *floats;
    size_t instance_count;
    float bounds_m[6];
} cell_change;

typedef void cell_visitor(void *user, const cell_change *change);

/* Zeros are empty. */
typedef struct cell_table {
    ARRAY(draw_list) lists;

    /* Kept only to be used again. */
    ARRAY(size_t) first_lists; /* of each model, and one more for the end */
    ARRAY(float) matrices, floats;
} cell_table;

void cells_clear(cell_table *table);

/* Cells that have gone are reported last, so that what replaces them is there first. */
spx_result_t cells_update(cell_table *table, const bin_table *bins, const eye_set *eyes,
                          cell_visitor *visit, void *user);

#endif
