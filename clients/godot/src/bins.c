#include "bins.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "classes.h"

/* Where a record has its scale, and in what units: see proto/buffer.md. */
enum { SCALE_OFFSET = 10, SCALE_ONE = 4096 };

/* No level is so many far bins across. */
enum { SQUARES = 1 << 12, ORDERS_IN_SQUARE = 4 * COVER_SIDE * COVER_SIDE };

uint64_t hash_words(const void *words, size_t count) {
    uint64_t hash = count;
    for (size_t i = 0; i < count; i++) {
        uint32_t word;
        memcpy(&word, (const char *)words + i * sizeof word, sizeof word);
        hash = (hash ^ hash >> 29 ^ word) * 0x9E3779B97F4A7C15u;
    }
    return hash ^ hash >> 32;
}

static void free_bin(held_bin *bin) {
    spx_buffer_destroy(bin->buffer);
    free(bin->batches);
    free(bin);
}

void bins_clear(bin_table *table) {
    for (size_t i = 0; i < table->bins.count; i++) {
        free_bin(table->bins.items[i]);
    }
    free(table->bins.items);
    free(table->models.items);
    free(table->hidden_m.items);
}

uint32_t bins_find_model(bin_table *table, const char *species, uint32_t variant) {
    for (uint32_t i = 0; i < table->models.count; i++) {
        const known_model *known = &table->models.items[i];
        if (known->variant == variant && strcmp(known->species, species) == 0) {
            return i;
        }
    }
    known_model name = {.variant = variant};
    snprintf(name.species, sizeof name.species, "%s", species);
    ARRAY_ADD(table->models, name);
    return (uint32_t)table->models.count - 1;
}

static float greatest_scale_in(const spx_buffer_info_t *info, const spx_batch_t *batch) {
    const uint8_t *at = (const uint8_t *)info->records + (size_t)batch->first * SPX_RECORD_SIZE;
    int greatest = 0;
    for (uint32_t i = 0; i < batch->count; i++, at += SPX_RECORD_SIZE) {
        int scale = at[SCALE_OFFSET] | at[SCALE_OFFSET + 1] << 8;
        greatest = scale > greatest ? scale : greatest;
    }
    return (float)greatest / SCALE_ONE;
}

static spx_result_t decode(bin_table *table, const spx_event_t *event, held_bin *bin) {
    GD_TRY(spx_buffer_create(event->data, event->data_size, event->lod, &bin->buffer));
    GD_TRY(spx_buffer_get_info(bin->buffer, &bin->info));
    bin->batches = gd_resize(NULL, bin->info.batch_count, sizeof *bin->batches);
    for (uint32_t i = 0; i < bin->info.batch_count; i++) {
        spx_batch_t batch = {.size = sizeof batch};
        GD_TRY(spx_buffer_get_batch(bin->buffer, i, &batch));
        uint32_t model = bins_find_model(table, batch.species, batch.variant);
        bin->batches[i] = (bin_batch){model, batch.count, greatest_scale_in(&bin->info, &batch)};
        float side_m = (float)bin->info.bin_size_m, *most = &table->models.items[model].most_per_m2;
        *most = fmaxf(*most, (float)batch.count / (side_m * side_m));
    }
    return SPX_SUCCESS;
}

/* By the far bin's square, then the set with far bins first, and then the place in that square. Two
 * sources' copies of one bin are equal. */
static uint64_t order_of(const spx_event_t *event, const spx_buffer_info_t *info) {
    uint64_t square =
        ((uint32_t)event->far_x % SQUARES) * SQUARES + (uint32_t)event->far_z % SQUARES;
    uint64_t place = ((uint32_t)info->x % COVER_SIDE) * COVER_SIDE + (uint32_t)info->z % COVER_SIDE;
    return square * ORDERS_IN_SQUARE + (uint64_t)(SPX_FAR - info->set) * COVER_SIDE * COVER_SIDE +
           place;
}

static void drop(bin_table *table, uint32_t source, uint32_t slot) {
    size_t kept = 0;
    for (size_t i = 0; i < table->bins.count; i++) {
        held_bin *bin = table->bins.items[i];
        if (bin->source == source && bin->slot == slot) {
            free_bin(bin);
        } else {
            table->bins.items[kept++] = bin;
        }
    }
    table->bins.count = kept;
}

spx_result_t bins_take_event(bin_table *table, uint32_t source, const spx_event_t *event) {
    drop(table, source, event->slot);
    if (event->type != SPX_EVENT_LOAD) {
        return SPX_SUCCESS;
    }
    held_bin *bin = gd_resize(NULL, 1, sizeof *bin);
    *bin = (held_bin){.info.size = sizeof bin->info, .source = source, .slot = event->slot};
    memcpy(bin->bounds_m, event->bounds_m, sizeof bin->bounds_m);
    spx_result_t result = decode(table, event, bin);
    if (result) {
        free_bin(bin);
    } else {
        bin->order = order_of(event, &bin->info);
        ARRAY_ADD(table->bins, bin);
    }
    return result;
}

static bool share_square(const held_bin *a, const held_bin *b) {
    return a->order / ORDERS_IN_SQUARE == b->order / ORDERS_IN_SQUARE;
}

/* Of copies, the finest comes first. */
static int compare_bins(const void *one, const void *other) {
    const held_bin *a = *(held_bin *const *)one, *b = *(held_bin *const *)other;
    int order = COMPARE(a->order, b->order);
    order = order ? order : COMPARE(a->info.lod, b->info.lod);
    return order ? order : COMPARE(a->source, b->source);
}

static bool holds_place(const held_bin *bin, double x_m, double z_m) {
    x_m -= bin->info.corner_m[0];
    z_m -= bin->info.corner_m[2];
    return x_m >= 0 && z_m >= 0 && x_m < bin->info.bin_size_m && z_m < bin->info.bin_size_m;
}

/* The column or row of a far bin's `cover`. */
static uint32_t cover_index(const held_bin *far_bin, int axis, double place_m) {
    double offset_m = place_m - far_bin->info.corner_m[axis];
    return (uint32_t)fmin(fmax(offset_m / LEAST_BIN_M, 0), COVER_SIDE - 1);
}

static void cover_with(held_bin *far_bin, const held_bin *near_bin) {
    uint32_t side = near_bin->info.bin_size_m / LEAST_BIN_M;
    uint32_t column = cover_index(far_bin, 0, near_bin->info.corner_m[0]);
    uint32_t first_row = cover_index(far_bin, 2, near_bin->info.corner_m[2]);
    for (uint32_t row = first_row; row < first_row + side && row < COVER_SIDE; row++) {
        far_bin->cover[row] |= ((1u << side) - 1) << column;
    }
    far_bin->has_gaps = true;
    far_bin->stamp += hash_words((const uint32_t[]){column, first_row}, 2);
}

static void start_choosing(const bin_table *table, held_bin *bin) {
    memset(bin->cover, 0, sizeof bin->cover);
    bin->has_gaps = false;
    bin->stamp = bin->info.hash + bin->info.lod;
    for (size_t i = 0; i + 1 < table->hidden_m.count; i += 2) {
        const float *place_m = &table->hidden_m.items[i];
        if (holds_place(bin, place_m[0], place_m[1])) {
            bin->has_gaps = true;
            bin->stamp += hash_words(place_m, 2);
        }
    }
}

/* A source's far bin stands for its own near bins there, and gives way to another source's. */
static void choose_in_square(held_bin **bins, size_t count) {
    held_bin *far_bin = bins[0]->info.set == SPX_FAR ? bins[0] : NULL;
    const held_bin *last_drawn = NULL;
    uint32_t far_sources = 0;
    for (size_t i = 0; i < count; i++) {
        held_bin *bin = bins[i];
        bool is_covered = far_sources >> bin->source & 1;
        bin->is_drawn = !is_covered && !(last_drawn && last_drawn->order == bin->order);
        last_drawn = bin->is_drawn ? bin : last_drawn;
        if (bin->info.set == SPX_FAR) {
            far_sources |= 1u << bin->source;
        } else if (far_bin && bin->is_drawn && bin->info.set == SPX_PLANTS) {
            cover_with(far_bin, bin);
        }
    }
}

void bins_choose(bin_table *table) {
    ARRAY_SORT(table->bins, compare_bins);
    held_bin **bins = table->bins.items;
    for (size_t first = 0, end = 0; first < table->bins.count; first = end) {
        while (end < table->bins.count && share_square(bins[first], bins[end])) {
            start_choosing(table, bins[end++]);
        }
        choose_in_square(bins + first, end - first);
    }
}

bool bins_draws_plant(const bin_table *table, const held_bin *bin, float x_m, float z_m) {
    for (size_t i = 0; i + 1 < table->hidden_m.count; i += 2) {
        if (table->hidden_m.items[i] == x_m && table->hidden_m.items[i + 1] == z_m) {
            return false;
        }
    }
    return !(bin->cover[cover_index(bin, 2, z_m)] >> cover_index(bin, 0, x_m) & 1);
}
