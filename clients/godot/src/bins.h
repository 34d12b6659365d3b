/* The bins that the cameras' sources hold, and which of them to draw. Each camera has sources of
 * its own, so two may hold the same ground: every plant is then still drawn once. */
#ifndef SPX_GODOT_BINS_H
#define SPX_GODOT_BINS_H

#include <spinifex/spinifex.h>
#include <stdbool.h>

#include "array.h"

enum { FAR_BIN_M = 256, LEAST_BIN_M = 8, COVER_SIDE = FAR_BIN_M / LEAST_BIN_M, ORDER_BITS = 36 };

typedef struct bin_batch {
    uint32_t model, count;
    float greatest_scale;
} bin_batch;

typedef struct held_bin {
    spx_buffer_t *buffer;
    spx_buffer_info_t info;
    bin_batch *batches;
    uint32_t source, slot;
    uint64_t order; /* of its place, and below 2^ORDER_BITS: see bins.c */
    float bounds_m[6];

    /* Set by bins_choose. */
    bool is_drawn;
    bool has_gaps;              /* some of its plants are hidden, or in another bin */
    uint32_t cover[COVER_SIDE]; /* of a far bin: a bit for each square that a near bin draws */
    uint64_t stamp;             /* differs whenever what it draws may */
} held_bin;

/* A variant of a species. Its place in `models` is its number for good. */
typedef struct known_model {
    char species[SPX_ID_SIZE];
    uint32_t variant;
    float most_per_m2; /* in any bin so far */
} known_model;

/* Zeros are empty. */
typedef struct bin_table {
    ARRAY(held_bin *) bins;
    ARRAY(known_model) models;
    ARRAY(float) hidden_m; /* the x and z of each plant that is left out */
} bin_table;

void bins_clear(bin_table *table);

uint32_t bins_find_model(bin_table *table, const char *species, uint32_t variant);

/* Takes a load or a drop. A source is below 32. */
spx_result_t bins_take_event(bin_table *table, uint32_t source, const spx_event_t *event);

/* Call it after any change. It sorts the bins by their order. */
void bins_choose(bin_table *table);

/* Whether a bin that has gaps draws its plant at this place. */
bool bins_draws_plant(const bin_table *table, const held_bin *bin, float x_m, float z_m);

/* Sums of these tell sets apart, whatever their order. */
uint64_t hash_words(const void *words, size_t count);

#endif
