/* An estimate of the server's clock, by the rules in docs/wind.md.
 * Invariant: no reading is less than the one before. */
#include <string.h>

#include "abi.h"

enum { SAMPLES_KEPT = 16 };

static const double SLEW_RATE = 0.05; /* seconds of correction a second */
static const double STEP_S = 1;       /* a larger error would take too long to slew */
static const double DRIFT = 1e-4;     /* how far apart two sound clocks may run */

typedef struct sample {
    double offset_s; /* server time less local time */
    double doubt_s;  /* half the round trip: the offset is wrong by no more */
    double local_s;
} sample;

struct spx_clock_t {
    sample samples[SAMPLES_KEPT]; /* newest first */
    size_t count;
    double target_s; /* the best offset */

    bool has_been_read;
    double offset_s, local_s; /* the offset in use, and when it was last moved */
    double reading_s;
};

spx_result_t spx_clock_create(spx_clock_t **out) {
    SPX_REQUIRE(out);
    *out = spx_alloc(1, sizeof **out);
    return *out ? SPX_SUCCESS : spx_refuse_memory();
}

void spx_clock_destroy(spx_clock_t *clock) {
    spx_free(clock);
}

static void slew(spx_clock_t *clock, double local_s) {
    double error_s = clock->target_s - clock->offset_s;
    double most_s = SLEW_RATE * fmax(local_s - clock->local_s, 0);
    bool steps = !clock->has_been_read || fabs(error_s) > STEP_S;
    clock->offset_s += steps ? error_s : spx_clamp(error_s, -most_s, most_s);
    clock->local_s = clock->has_been_read ? fmax(local_s, clock->local_s) : local_s;
}

static double doubt_at(const sample *s, double local_s) {
    return s->doubt_s + DRIFT * fabs(local_s - s->local_s);
}

/* One that the newest contradicts is from before a clock jumped, as when a laptop sleeps. */
static double best_offset(const spx_clock_t *clock) {
    const sample *newest = &clock->samples[0], *best = newest;
    for (size_t i = 1; i < clock->count; i++) {
        const sample *s = &clock->samples[i];
        double doubt_s = doubt_at(s, newest->local_s);
        if (fabs(s->offset_s - newest->offset_s) <= doubt_s + newest->doubt_s &&
            doubt_s < doubt_at(best, newest->local_s)) {
            best = s;
        }
    }
    return best->offset_s;
}

static bool is_time(double time_s) {
    return fabs(time_s) <= 1e11;
}

spx_result_t spx_clock_add_sample(spx_clock_t *clock, double sent_s, double server_time_s,
                                  double received_s) {
    SPX_REQUIRE(clock);
    if (!is_time(sent_s) || !is_time(server_time_s) || !is_time(received_s) ||
        received_s < sent_s) {
        return spx_refuse(SPX_ERROR_ARGUMENT,
                          "A round trip needs seconds within 1e11, and is received after it is "
                          "sent. Use a clock that never runs back.");
    }
    slew(clock, received_s);
    memmove(clock->samples + 1, clock->samples, (SAMPLES_KEPT - 1) * sizeof(sample));
    double half_s = (received_s - sent_s) / 2;
    clock->samples[0] = (sample){server_time_s - (sent_s + half_s), half_s, received_s};
    clock->count += clock->count < SAMPLES_KEPT;
    clock->target_s = best_offset(clock);
    return SPX_SUCCESS;
}

/* After a step back, it stands still until the server's time has caught up. */
double spx_clock_read(spx_clock_t *clock, double local_s) {
    if (clock && clock->count && is_time(local_s)) {
        slew(clock, local_s);
        double time_s = local_s + clock->offset_s;
        clock->reading_s = clock->has_been_read ? fmax(time_s, clock->reading_s) : time_s;
        clock->has_been_read = true;
    }
    return clock ? clock->reading_s : 0;
}
