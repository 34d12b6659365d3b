/* Maths that gives the same bits on every machine: built from + - * / sqrt and floor alone, since
 * the C library's sin, exp and log differ between CPUs. Whatever is stored or hashed uses these. */
#ifndef SPX_BASE_EXACT_H
#define SPX_BASE_EXACT_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#include "core/base/endian.h"

#define SPX_PI 3.14159265358979323846

/* These evaluate an argument twice. */
#define SPX_MIN(a, b) ((a) < (b) ? (a) : (b))
#define SPX_MAX(a, b) ((a) > (b) ? (a) : (b))

static inline double spx_clamp(double value, double low, double high) {
    return value < low ? low : SPX_MIN(value, high);
}

static inline float spx_saturate(float value) {
    return value < 0 ? 0 : SPX_MIN(value, 1.0f);
}

/* 0 up to 0, 1 from 1, and a cubic with level ends between. */
static inline float spx_smoothstep(float value) {
    float t = spx_saturate(value);
    return t * t * (3 - 2 * t);
}

/* Each takes a value that fits in 32 bits. */
static inline int32_t spx_floor(double value) {
    int32_t whole = (int32_t)value;
    return whole - (value < whole);
}

static inline int32_t spx_ceil(double value) {
    return -spx_floor(-value);
}

static inline int32_t spx_round(double value) {
    return spx_floor(value + 0.5);
}

/* False if this was compiled to fuse or reorder operations, as no macro always tells. */
bool spx_floats_are_exact(void);

/* Angles are in turns, so that reducing them is exact. Error under 1e-12. */
double spx_sin_turns(double turns);
double spx_cos_turns(double turns);

/* In degrees, within 1e-4 of one; ratio >= 0. */
double spx_atan_degrees(double ratio);

/* The angle from +X to (x, y), towards +Y, from 0 up to 360. 0 for the origin. */
double spx_angle_degrees(double x, double y);

/* The natural logarithm of a positive, normal value, within 1e-5. */
static inline float spx_log(float value) {
    uint32_t bits = spx_float_bits(value);
    float exponent = (float)((int32_t)(bits >> 23) - 127);
    float mantissa = spx_float_from_bits((bits & 0x7fffff) | 0x3f800000);
    float t = (mantissa - 1.41421356f) / (mantissa + 1.41421356f);
    return (exponent + 0.5f) * 0.69314718f + t * (2 + t * t * (0.66666667f + t * t * 0.4f));
}

#endif
