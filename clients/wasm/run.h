/* A run is one bin's instances of one model, as the web renderer's shaders take them. Comparing a
 * bin's new run with its old one is what lets only the difference grow and shrink. */
#ifndef SPX_WEB_RUN_H
#define SPX_WEB_RUN_H

#include <spinifex/spinifex.h>

#include "core/bin_format/bin.h"

typedef struct spx_web_record {
    uint8_t bytes[SPX_RECORD_SIZE];
} spx_web_record;

/* The attribute `spxExtra`. */
typedef struct spx_web_extra {
    float corner_x_m, corner_z_m; /* that the record counts from */
    float since_s;                /* when it began to grow; if negative, when it began to shrink */
    float rank; /* the share of the bin's grass that comes before it, so it rises; 0 for plants */
} spx_web_extra;

typedef struct spx_web_run {
    uint32_t serial; /* runs with the same one have the same content */
    uint32_t count;
    bool is_grass;
    float bounds_m[6]; /* they hold every root */
    float greatest_scale;
    spx_web_record *records;
    spx_web_extra *extras;
} spx_web_run;

/* It copies the batch. NULL if there is no such batch, or memory is short. */
SPX_API spx_web_run *spx_web_run_create(const spx_buffer_t *buffer, uint32_t batch, float since_s);
SPX_API void spx_web_run_destroy(spx_web_run *run);

/* Instances that are in both keep their age in `next`, and leave `old`. Gives how many are left. */
SPX_API uint32_t spx_web_run_hand_over(spx_web_run *old, spx_web_run *next);

/* Has all of it shrink from this time on. */
SPX_API void spx_web_run_shrink(spx_web_run *run, float now_s);

#endif
