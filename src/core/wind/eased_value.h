/* A value that changes smoothly through time, such as the wind's velocity. It is kept as a track: a
 * short list of eases, each of which takes over from the one before wherever that has got to. So
 * the value and its integral are continuous, and in closed form. */
#ifndef SPX_WIND_EASED_VALUE_H
#define SPX_WIND_EASED_VALUE_H

#include <stddef.h>
#include <stdint.h>

enum {
    SPX_TRACK_EASES = 8,
    SPX_EASE_MAX_SLOPE = 3, /* any steeper, and the cubic would overshoot */
};

/* Moves in a straight line, then holds `to`. A track of single numbers leaves each [1] at zero. */
typedef struct spx_ease {
    double start_s, duration_s;
    double from[2], to[2];
    double slope;       /* how fast it sets out, as a multiple of its mean rate */
    double integral[2]; /* of the track, up to start_s */
    uint32_t seed;      /* in a track of gustiness, the pattern that it scales */
} spx_ease;

/* Never empty, and starts strictly rise. */
typedef struct spx_eased_value {
    size_t count;
    spx_ease eases[SPX_TRACK_EASES];
} spx_eased_value;

typedef struct spx_eased_value_state {
    double value[2];
    double rate[2]; /* a second */
    double integral[2];
    uint32_t seed;
} spx_eased_value_state;

static inline double spx_ease_end_s(const spx_ease *ease) {
    return ease->start_s + ease->duration_s;
}

static inline const spx_ease *spx_eased_value_last(const spx_eased_value *track) {
    return &track->eases[track->count - 1];
}

/* Before its first ease, a track holds that one's `from`. */
spx_eased_value_state spx_eased_value_at(const spx_eased_value *track, double time_s);

/* Drops the eases that only matter before time_s. */
void spx_eased_value_forget(spx_eased_value *track, double time_s);

/* Drops the eases due from start_s on, and then the latest until `room` more fit. The first
 * always stays. */
void spx_eased_value_cut(spx_eased_value *track, double start_s, size_t room);

/* Adds an ease to a track that was cut for it. Nothing before start_s changes. */
void spx_eased_value_ease(spx_eased_value *track, double start_s, double duration_s,
                          const double to[2], uint32_t seed);

#endif
