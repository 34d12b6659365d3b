#include "cells.h"

#include <math.h>
#include <string.h>

#include "classes.h"

/* A cell is listed again when the eyes have used up about half of spx_buffer_list_level's slack. */
static const float STALE_M = 1, STALE_SHARE = 0.06f, STALE_TURN = 0.005f;

/* So that each is quick to upload. Few cells are as dense all over as the densest bin. */
static const float MOST_IN_CELL = 10000;

/* Below this magnification, lists thin grass. */
static const float WHOLE_GRASS = 1.0f / 40;

typedef struct cell {
    cell_place place;
    uint64_t inputs;  /* the sum of its bins' stamps */
    uint64_t content; /* the sum of its instances' hashes, and 0 for none */
    eye_set eyes;     /* for which it was listed */
} cell;

/* One batch that a cell may draw from. */
typedef struct cell_part {
    cell_place place;
    const draw_list *list;
    const held_bin *bin;
    uint32_t batch;
    float magnification; /* the greatest in the bin */
} cell_part;

void cells_clear(cell_table *table) {
    free(table->lists.items);
    free(table->cells.items);
    free(table->parts.items);
    free(table->matrices.items);
    free(table->floats.items);
}

/* Of cells and of parts, which both start with their place. */
static int compare_places(const void *one, const void *other) {
    const cell_place *a = one, *b = other;
    int order = COMPARE(a->list, b->list);
    order = order ? order : COMPARE(a->side_m, b->side_m);
    order = order ? order : COMPARE(a->x, b->x);
    return order ? order : COMPARE(a->z, b->z);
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

/* The lists are sorted by model. */
static size_t first_list_of(const cell_table *table, uint32_t model) {
    size_t low = 0, high = table->lists.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (table->lists.items[middle].model < model) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static void add_parts(cell_table *table, const held_bin *bin, uint32_t index, float magnification) {
    const bin_batch *batch = &bin->batches[index];
    float greatest = magnification * batch->greatest_scale;
    for (size_t i = first_list_of(table, batch->model);
         i < table->lists.count && table->lists.items[i].model == batch->model; i++) {
        const draw_list *list = &table->lists.items[i];
        if (greatest > list->range.own[0] && greatest > list->range.shown[0]) {
            cell_place place = {list->id, (int32_t)list->cell_m,
                                cell_index(list, bin->info.corner_m[0]),
                                cell_index(list, bin->info.corner_m[2])};
            ARRAY_ADD(table->parts, ((cell_part){place, list, bin, index, magnification}));
        }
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
    ARRAY_SORT(table->lists, compare_models);
    table->parts.count = 0;
    for (size_t i = 0; i < bins->bins.count; i++) {
        const held_bin *bin = bins->bins.items[i];
        float magnification;
        GD_TRY(spx_eyes_measure(eyes->eyes, eyes->count, bin->bounds_m, &magnification));
        for (uint32_t batch = 0; batch < bin->info.batch_count && bin->is_drawn; batch++) {
            add_parts(table, bin, batch, magnification);
        }
    }
    ARRAY_SORT(table->parts, compare_places);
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
static float nearest_change(const cell_part *part) {
    const spx_level_range_t *range = &part->list->range;
    float thinning = part->bin->info.set == SPX_GRASS ? WHOLE_GRASS : 0;
    return part->list->level ? range->finer[1]
                             : fmaxf(thinning, fmaxf(range->own[1], range->shown[1]));
}

static bool is_stale(const cell *known, const cell *wanted, float magnification) {
    bool differs = known->inputs != wanted->inputs || known->eyes.count != wanted->eyes.count;
    for (uint32_t i = 0; i < wanted->eyes.count && !differs; i++) {
        differs = has_moved(&known->eyes.eyes[i], &wanted->eyes.eyes[i], magnification);
    }
    return differs;
}

/* ---- Filling one ---- */

static void add_instance(cell_table *table, const draw_list *list, const float *matrix,
                         cell_change *change) {
    static const float white[] = {1, 1, 1, 1};
    float *out = table->floats.items + table->floats.count;
    memcpy(out, matrix, 12 * sizeof *out);
    memcpy(out + 12, white, sizeof white);
    memcpy(out + 16, matrix + 12, 4 * sizeof *out);
    table->floats.count += INSTANCE_FLOATS;
    change->instance_count++;
    float scale = sqrtf(matrix[0] * matrix[0] + matrix[1] * matrix[1] + matrix[2] * matrix[2]);
    for (int axis = 0; axis < 3; axis++) {
        float root_m = matrix[4 * axis + 3], reach_m = scale * list->radius_m;
        float *low_m = &change->bounds_m[axis], *high_m = low_m + 3;
        *low_m = root_m - reach_m < *low_m ? root_m - reach_m : *low_m;
        *high_m = root_m + reach_m > *high_m ? root_m + reach_m : *high_m;
    }
}

static spx_result_t list_part(cell_table *table, const bin_table *bins, const cell_part *part,
                              cell *filled, cell_change *change) {
    const draw_list *list = part->list;
    spx_list_def_t def = {sizeof def,         list->level,       list->is_for_shadows,
                          filled->eyes.count, filled->eyes.eyes, &list->look};
    uint32_t count = part->bin->batches[part->batch].count;
    ARRAY_RESERVE(table->matrices, (size_t)count * SPX_MATRIX_FLOATS);
    GD_TRY(
        spx_buffer_list_level(part->bin->buffer, part->batch, &def, table->matrices.items, &count));
    ARRAY_RESERVE(table->floats, (size_t)count * INSTANCE_FLOATS);
    for (size_t i = 0; i < count; i++) {
        const float *matrix = table->matrices.items + i * SPX_MATRIX_FLOATS;
        if (!part->bin->has_gaps || bins_draws_plant(bins, part->bin, matrix[3], matrix[11])) {
            add_instance(table, list, matrix, change);
            filled->content += hash_words(matrix, SPX_MATRIX_FLOATS);
        }
    }
    return SPX_SUCCESS;
}

/* What one update has to hand. */
typedef struct update {
    cell_table *table;
    const bin_table *bins;
    const eye_set *eyes;
    cell_visitor *visit;
    void *user;
} update;

static spx_result_t update_cell(const update *u, const cell_part *parts, size_t count, cell *out) {
    cell_table *table = u->table;
    *out = (cell){parts->place, .eyes = *u->eyes};
    float magnification = 0;
    for (const cell_part *part = parts; part < parts + count; part++) {
        out->inputs += part->bin->stamp;
        magnification = fmaxf(magnification, part->magnification);
    }
    const cell *known =
        bsearch(out, table->cells.items, table->cells.count, sizeof *out, compare_places);
    if (known && !is_stale(known, out, fminf(magnification, nearest_change(parts)))) {
        *out = *known;
        return SPX_SUCCESS;
    }
    cell_change change = {
        out->place, .bounds_m = {INFINITY, INFINITY, INFINITY, -INFINITY, -INFINITY, -INFINITY}};
    table->floats.count = 0;
    for (const cell_part *part = parts; part < parts + count; part++) {
        GD_TRY(list_part(table, u->bins, part, out, &change));
    }
    if (out->content != (known ? known->content : 0)) {
        change.floats = table->floats.items;
        u->visit(u->user, &change);
    }
    return SPX_SUCCESS;
}

static void report_gone(const update *u, const cell *kept, size_t count) {
    for (size_t i = 0; i < u->table->cells.count; i++) {
        const cell *old = &u->table->cells.items[i];
        if (old->content && !bsearch(old, kept, count, sizeof *old, compare_places)) {
            u->visit(u->user, &(cell_change){.place = old->place});
        }
    }
}

spx_result_t cells_update(cell_table *table, const bin_table *bins, const eye_set *eyes,
                          cell_visitor *visit, void *user) {
    GD_TRY(find_parts(table, bins, eyes));
    const update u = {table, bins, eyes, visit, user};
    const cell_part *parts = table->parts.items;
    ARRAY(cell) next = {0};
    ARRAY_RESERVE(next, 0);
    ARRAY_RESERVE(table->cells, 0);
    spx_result_t result = SPX_SUCCESS;
    for (size_t first = 0, end = 0; first < table->parts.count && !result; first = end) {
        while (end < table->parts.count && !compare_places(&parts[first], &parts[end])) {
            end++;
        }
        ARRAY_RESERVE(next, 1);
        result = update_cell(&u, parts + first, end - first, &next.items[next.count++]);
    }
    report_gone(&u, next.items, next.count);
    free(table->cells.items);
    table->cells.items = next.items;
    table->cells.count = next.count;
    table->cells.capacity = next.capacity;
    return result;
}
