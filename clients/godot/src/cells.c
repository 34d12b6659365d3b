#include "cells.h"

#include <math.h>
#include <string.h>

#include "classes.h"

/* A cell is listed again when the eyes have used up about half of spx_buffer_list_level's slack. */
static const float STALE_M = 1, STALE_SHARE = 0.06f, STALE_TURN = 0.005f;

/* So that each is quick to upload. Few cells are as dense all over as the densest bin. */
static const float MOST_IN_CELL = 5000;

/* Below this magnification, lists thin grass. */
static const float WHOLE_GRASS = 1.0f / 40;

/* One batch that a cell may draw from. It lasts for one update. */
typedef struct cell_part {
    const held_bin *bin;
    uint32_t batch;
} cell_part;

/* The instances that a cell took from one part. */
typedef struct piece {
    uint64_t order, stamp; /* of the part */
    uint64_t content;      /* the sum of its instances' hashes, and 0 for none */
    float *floats;
    size_t instance_count;
    float bounds_m[6];
} piece;

typedef struct cell {
    cell_place place;
    eye_set eyes;        /* for which its pieces were listed */
    ARRAY(piece) pieces; /* sorted by order, as are the parts */
    uint64_t inputs;     /* the sum of their stamps */
    uint64_t content;    /* and of their contents */

    /* Of the present update. */
    ARRAY(cell_part) parts;
    uint64_t wanted_inputs;
    float magnification; /* the greatest in their bins */
} cell;

static void drop_pieces(cell *c) {
    for (size_t i = 0; i < c->pieces.count; i++) {
        free(c->pieces.items[i].floats);
    }
    c->pieces.count = 0;
}

static void free_cell(cell *c) {
    drop_pieces(c);
    free(c->pieces.items);
    free(c->parts.items);
}

void cells_clear(cell_table *table) {
    for (size_t i = 0; i < table->lists.count; i++) {
        draw_list *list = &table->lists.items[i];
        for (size_t k = 0; k < list->cells.count; k++) {
            free_cell(&list->cells.items[k]);
        }
        free(list->cells.items);
    }
    free(table->lists.items);
    free(table->first_lists.items);
    free(table->matrices.items);
    free(table->floats.items);
}

static int compare_models(const void *one, const void *other) {
    const draw_list *a = one, *b = other;
    return COMPARE(a->model, b->model);
}

/* ---- Which batches each cell draws from ---- */

/* The origin is in the middle of a cell, since that is where most cameras are. */
static int32_t cell_index(const draw_list *list, double corner_m) {
    return (int32_t)floor(corner_m / list->cell_m + 0.5);
}

/* It adds one if there is none. */
static cell *find_cell(draw_list *list, const held_bin *bin) {
    cell_place place = {list->id, (int32_t)list->cell_m, cell_index(list, bin->info.corner_m[0]),
                        cell_index(list, bin->info.corner_m[2])};
    for (size_t tries = 0; tries < list->cells.count; tries++, list->latest_cell++) {
        list->latest_cell = list->latest_cell < list->cells.count ? list->latest_cell : 0;
        if (memcmp(&list->cells.items[list->latest_cell].place, &place, sizeof place) == 0) {
            return &list->cells.items[list->latest_cell];
        }
    }
    list->latest_cell = list->cells.count;
    ARRAY_ADD(list->cells, (cell){.place = place});
    return &list->cells.items[list->latest_cell];
}

static void add_parts(cell_table *table, const held_bin *bin, uint32_t index, float magnification) {
    const bin_batch *batch = &bin->batches[index];
    float greatest = magnification * batch->greatest_scale;
    const size_t *first = &table->first_lists.items[batch->model];
    for (size_t i = first[0]; i < first[1]; i++) {
        draw_list *list = &table->lists.items[i];
        if (greatest > list->range.own[0] && greatest > list->range.shown[0] && !list->is_removed) {
            cell *c = find_cell(list, bin);
            ARRAY_ADD(c->parts, ((cell_part){bin, index}));
            c->wanted_inputs += bin->stamp;
            c->magnification = magnification > c->magnification ? magnification : c->magnification;
        }
    }
}

static void sort_lists(cell_table *table, size_t model_count) {
    ARRAY_SORT(table->lists, compare_models);
    table->first_lists.count = 0;
    for (size_t model = 0, first = 0; model <= model_count; model++) {
        while (first < table->lists.count && table->lists.items[first].model < model) {
            first++;
        }
        ARRAY_ADD(table->first_lists, first);
    }
}

static void shrink_crowded_cells(cell_table *table, const bin_table *bins) {
    for (size_t i = 0; i < table->lists.count; i++) {
        draw_list *list = &table->lists.items[i];
        float per_m2 = bins->models.items[list->model].most_per_m2;
        while (list->cell_m > LEAST_BIN_M && per_m2 * list->cell_m * list->cell_m > MOST_IN_CELL) {
            list->cell_m /= 2;
        }
    }
}

static spx_result_t find_parts(cell_table *table, const bin_table *bins, const eye_set *eyes) {
    shrink_crowded_cells(table, bins);
    sort_lists(table, bins->models.count);
    for (size_t i = 0; i < bins->bins.count; i++) {
        const held_bin *bin = bins->bins.items[i];
        float magnification;
        GD_TRY(spx_eyes_measure(eyes->eyes, eyes->count, bin->bounds_m, &magnification));
        for (uint32_t batch = 0; batch < bin->info.batch_count && bin->is_drawn; batch++) {
            add_parts(table, bin, batch, magnification);
        }
    }
    return SPX_SUCCESS;
}

/* ---- When a cell is listed again ---- */

static float distance(const float a[static 3], const float b[static 3]) {
    return hypotf(hypotf(a[0] - b[0], a[1] - b[1]), a[2] - b[2]);
}

/* For instances at which a metre takes at most this share of the screen. */
static bool has_moved(const spx_eye_t *then, const spx_eye_t *now, float magnification) {
    float away_m = now->reach_m ? now->reach_m : now->magnification / magnification;
    return distance(then->position_m, now->position_m) > STALE_M + STALE_SHARE * away_m ||
           distance(then->axis, now->axis) > STALE_TURN ||
           fabsf(then->reach_m - now->reach_m) > STALE_SHARE * now->reach_m ||
           fabsf(then->magnification - now->magnification) > STALE_SHARE * now->magnification;
}

/* The greatest magnification at which an instance enters or leaves the list. */
static float nearest_change(const draw_list *list, const held_bin *bin) {
    const spx_level_range_t *range = &list->range;
    float thinning = bin->info.set == SPX_GRASS ? WHOLE_GRASS : 0;
    return list->level ? range->finer[1] : fmaxf(thinning, fmaxf(range->own[1], range->shown[1]));
}

static bool is_stale(const draw_list *list, const cell *c, const eye_set *eyes) {
    float magnification = fminf(c->magnification, nearest_change(list, c->parts.items->bin));
    bool differs = c->eyes.count != eyes->count;
    for (uint32_t i = 0; i < eyes->count && !differs; i++) {
        differs = has_moved(&c->eyes.eyes[i], &eyes->eyes[i], magnification);
    }
    return differs;
}

/* ---- Filling one ---- */

/* What one update has to hand. */
typedef struct update {
    cell_table *table;
    const bin_table *bins;
    const eye_set *eyes;
    cell_visitor *visit;
    void *user;
} update;

#define NO_BOUNDS \
    { INFINITY, INFINITY, INFINITY, -INFINITY, -INFINITY, -INFINITY }

static void widen(float bounds_m[static 6], int axis, float low_m, float high_m) {
    bounds_m[axis] = low_m < bounds_m[axis] ? low_m : bounds_m[axis];
    bounds_m[3 + axis] = high_m > bounds_m[3 + axis] ? high_m : bounds_m[3 + axis];
}

static void add_instance(piece *to, const draw_list *list, const float *matrix) {
    static const float white[] = {1, 1, 1, 1};
    float *out = to->floats + to->instance_count++ * INSTANCE_FLOATS;
    memcpy(out, matrix, 12 * sizeof *out);
    memcpy(out + 12, white, sizeof white);
    memcpy(out + 16, matrix + 12, 4 * sizeof *out);
    to->content += hash_words(matrix, SPX_MATRIX_FLOATS);
    float scale = sqrtf(matrix[0] * matrix[0] + matrix[1] * matrix[1] + matrix[2] * matrix[2]);
    for (int axis = 0; axis < 3; axis++) {
        float root_m = matrix[4 * axis + 3], reach_m = scale * list->radius_m;
        widen(to->bounds_m, axis, root_m - reach_m, root_m + reach_m);
    }
}

static spx_result_t list_part(const update *u, const draw_list *list, const eye_set *eyes,
                              cell_part part, piece *out) {
    spx_list_def_t def = {sizeof def,  list->level, list->is_for_shadows,
                          eyes->count, eyes->eyes,  &list->look};
    uint32_t count = part.bin->batches[part.batch].count;
    float *matrices = ARRAY_RESERVE(u->table->matrices, (size_t)count * SPX_MATRIX_FLOATS);
    GD_TRY(spx_buffer_list_level(part.bin->buffer, part.batch, &def, matrices, &count));
    out->floats = count ? gd_resize(NULL, count, INSTANCE_FLOATS * sizeof(float)) : NULL;
    for (size_t i = 0; i < count; i++) {
        const float *matrix = matrices + i * SPX_MATRIX_FLOATS;
        if (!part.bin->has_gaps || bins_draws_plant(u->bins, part.bin, matrix[3], matrix[11])) {
            add_instance(out, list, matrix);
        }
    }
    return SPX_SUCCESS;
}

/* Moves the cell's piece of the same part to `out`, if it has one. Parts are asked for in order. */
static bool take_piece(cell *c, size_t *cursor, piece *out) {
    while (*cursor < c->pieces.count && c->pieces.items[*cursor].order < out->order) {
        ++*cursor;
    }
    piece *known = *cursor < c->pieces.count ? &c->pieces.items[*cursor] : NULL;
    if (!known || known->order != out->order || known->stamp != out->stamp) {
        return false;
    }
    *out = *known;
    known->floats = NULL;
    ++*cursor;
    return true;
}

/* Gives the cell a piece for each part. One that cannot be listed is empty. */
static spx_result_t renew_pieces(const update *u, const draw_list *list, cell *c) {
    piece *pieces = gd_resize(NULL, c->parts.count, sizeof *pieces);
    spx_result_t result = SPX_SUCCESS;
    c->content = 0;
    for (size_t i = 0, cursor = 0; i < c->parts.count; i++) {
        cell_part part = c->parts.items[i];
        pieces[i] = (piece){part.bin->order << (64 - ORDER_BITS) | part.batch, part.bin->stamp,
                            .bounds_m = NO_BOUNDS};
        if (!take_piece(c, &cursor, &pieces[i]) && !result) {
            result = list_part(u, list, &c->eyes, part, &pieces[i]);
        }
        c->content += pieces[i].content;
    }
    drop_pieces(c);
    free(c->pieces.items);
    c->pieces.items = pieces;
    c->pieces.count = c->pieces.capacity = c->parts.count;
    c->inputs = c->wanted_inputs;
    return result;
}

static void report(const update *u, const cell *c) {
    cell_change change = {c->place, .bounds_m = NO_BOUNDS};
    for (const piece *p = c->pieces.items; p < c->pieces.items + c->pieces.count; p++) {
        if (p->floats) {
            size_t used = change.instance_count * INSTANCE_FLOATS;
            size_t more = p->instance_count * INSTANCE_FLOATS;
            float *floats = ARRAY_RESERVE(u->table->floats, used + more);
            memcpy(floats + used, p->floats, more * sizeof *floats);
            change.floats = floats;
            change.instance_count += p->instance_count;
        }
        for (int axis = 0; axis < 3; axis++) {
            widen(change.bounds_m, axis, p->bounds_m[axis], p->bounds_m[3 + axis]);
        }
    }
    u->visit(u->user, &change);
}

/* The cell has parts. */
static spx_result_t update_cell(const update *u, const draw_list *list, cell *c) {
    if (!c->pieces.count || is_stale(list, c, u->eyes)) {
        drop_pieces(c);
        c->eyes = *u->eyes;
    } else if (c->inputs == c->wanted_inputs) {
        return SPX_SUCCESS;
    }
    uint64_t shown = c->content;
    spx_result_t result = renew_pieces(u, list, c);
    if (c->content != shown) {
        report(u, c);
    }
    return result;
}

static spx_result_t update_list(const update *u, const draw_list *list) {
    for (size_t i = 0; i < list->cells.count; i++) {
        cell *c = &list->cells.items[i];
        GD_TRY(c->parts.count ? update_cell(u, list, c) : SPX_SUCCESS);
    }
    return SPX_SUCCESS;
}

/* Drops the cells that have no parts, and has the rest forget theirs. */
static void finish_list(const update *u, draw_list *list) {
    size_t kept = 0;
    for (size_t i = 0; i < list->cells.count; i++) {
        cell c = list->cells.items[i];
        if (c.parts.count) {
            c.parts.count = 0;
            c.wanted_inputs = 0;
            c.magnification = 0;
            list->cells.items[kept++] = c;
            continue;
        }
        if (c.content) {
            u->visit(u->user, &(cell_change){.place = c.place});
        }
        free_cell(&c);
    }
    list->cells.count = kept;
}

spx_result_t cells_update(cell_table *table, const bin_table *bins, const eye_set *eyes,
                          cell_visitor *visit, void *user) {
    const update u = {table, bins, eyes, visit, user};
    spx_result_t result = find_parts(table, bins, eyes);
    for (size_t i = 0; i < table->lists.count && !result; i++) {
        result = update_list(&u, &table->lists.items[i]);
    }
    size_t kept = 0;
    for (size_t i = 0; i < table->lists.count; i++) {
        draw_list *list = &table->lists.items[i];
        finish_list(&u, list);
        if (list->is_removed) {
            free(list->cells.items);
        } else {
            table->lists.items[kept++] = *list;
        }
    }
    table->lists.count = kept;
    return result;
}
