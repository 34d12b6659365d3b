#include "run.h"

#include <stdlib.h>

enum { CELL_M = 1 << (SPX_CELL_BITS - SPX_LATTICE_BITS) };

static uint32_t last_serial;

static void fill(spx_web_run *run, const spx_buffer_info_t *info, uint32_t first, float since_s) {
    memcpy(run->bounds_m, info->bounds_m, sizeof run->bounds_m);
    memcpy(run->records, (const spx_web_record *)info->records + first,
           run->count * sizeof *run->records);
    float rank_step = run->is_grass ? 1 / ((float)run->count * (float)(1 << info->lod)) : 0;
    for (uint32_t i = 0; i < run->count; i++) {
        int cell = info->cells ? info->cells[first + i] : 0;
        run->extras[i] = (spx_web_extra){(float)(info->corner_m[0] + CELL_M * (cell & 15)),
                                         (float)(info->corner_m[2] + CELL_M * (cell >> 4)), since_s,
                                         rank_step * ((float)i + 0.5f)};
        float scale = (float)spx_record_load(run->records[i].bytes).scale / SPX_SCALE_ONE;
        run->greatest_scale = SPX_MAX(run->greatest_scale, scale);
    }
}

spx_web_run *spx_web_run_create(const spx_buffer_t *buffer, uint32_t batch, float since_s) {
    spx_buffer_info_t info = {.size = sizeof info};
    spx_batch_t found = {.size = sizeof found};
    if (spx_buffer_get_info(buffer, &info) || spx_buffer_get_batch(buffer, batch, &found)) {
        return NULL;
    }
    spx_web_run *run =
        malloc(sizeof *run + found.count * (sizeof(spx_web_extra) + sizeof(spx_web_record)));
    if (run) {
        spx_web_extra *extras = (spx_web_extra *)(run + 1);
        *run = (spx_web_run){++last_serial, found.count, info.set == SPX_GRASS,
                             .records = (spx_web_record *)(extras + found.count), .extras = extras};
        fill(run, &info, found.first, since_s);
    }
    return run;
}

void spx_web_run_destroy(spx_web_run *run) {
    free(run);
}

/* An instance of a run, by its place on the world's lattice. */
typedef struct located {
    int32_t x, z;
    uint32_t index;
} located;

static located locate(const spx_web_run *run, uint32_t index) {
    spx_record record = spx_record_load(run->records[index].bytes);
    return (located){(int32_t)(run->extras[index].corner_x_m * SPX_LATTICE) + record.x,
                     (int32_t)(run->extras[index].corner_z_m * SPX_LATTICE) + record.z, index};
}

static int compare_places(const void *one, const void *other) {
    const located *a = one, *b = other;
    return a->x != b->x ? SPX_COMPARE(a->x, b->x) : SPX_COMPARE(a->z, b->z);
}

/* Hands over the instances that both start with, as all do when grass changes level. */
static uint32_t hand_over_start(const spx_web_run *old, spx_web_run *next) {
    uint32_t shared = 0;
    for (; shared < old->count && shared < next->count; shared++) {
        located was = locate(old, shared), is = locate(next, shared);
        if (compare_places(&was, &is) != 0) {
            break;
        }
        next->extras[shared].since_s = old->extras[shared].since_s;
    }
    return shared;
}

/* Without the memory to compare the rest, it takes all of that for new. */
uint32_t spx_web_run_hand_over(spx_web_run *old, spx_web_run *next) {
    uint32_t shared = hand_over_start(old, next), left = 0;
    size_t count = shared < old->count ? next->count - shared : 0;
    located *rest = count ? malloc(count * sizeof *rest) : NULL;
    if (rest) {
        for (uint32_t i = 0; i < count; i++) {
            rest[i] = locate(next, shared + i);
        }
        qsort(rest, count, sizeof *rest, compare_places);
    }
    for (uint32_t i = shared; i < old->count; i++) {
        located was = locate(old, i);
        const located *is = rest ? bsearch(&was, rest, count, sizeof *rest, compare_places) : NULL;
        if (is) {
            next->extras[is->index].since_s = old->extras[i].since_s;
        } else {
            old->records[left] = old->records[i];
            old->extras[left++] = old->extras[i];
        }
    }
    free(rest);
    old->serial = ++last_serial;
    next->serial = ++last_serial;
    return old->count = left;
}

void spx_web_run_shrink(spx_web_run *run, float now_s) {
    for (uint32_t i = 0; i < run->count; i++) {
        run->extras[i].since_s = -now_s;
    }
    run->serial = ++last_serial;
}
