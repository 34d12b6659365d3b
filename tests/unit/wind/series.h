/* Statistics of evenly spaced samples. */
#ifndef SPX_TESTS_WIND_SERIES_H
#define SPX_TESTS_WIND_SERIES_H

#include <stddef.h>

double mean_of(const double *values, size_t count);
double deviation_of(const double *values, size_t count);

/* The power at a frequency, in cycles a sample, through a Hann window. */
double power_at(const double *values, size_t count, double frequency);

/* Of a[i] with b[i], from -1 to 1. */
double correlation_of(const double *a, const double *b, size_t count);

#endif
