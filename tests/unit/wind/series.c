#include "series.h"

#include "core/base/exact.h"

double mean_of(const double *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += values[i];
    }
    return sum / (double)count;
}

static double covariance_of(const double *a, const double *b, size_t count) {
    double mean_a = mean_of(a, count), mean_b = mean_of(b, count), sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += (a[i] - mean_a) * (b[i] - mean_b);
    }
    return sum / (double)count;
}

double deviation_of(const double *values, size_t count) {
    return sqrt(covariance_of(values, values, count));
}

double correlation_of(const double *a, const double *b, size_t count) {
    return covariance_of(a, b, count) / deviation_of(a, count) / deviation_of(b, count);
}

double power_at(const double *values, size_t count, double frequency) {
    double mean = mean_of(values, count), real = 0, imaginary = 0;
    for (size_t i = 0; i < count; i++) {
        double value = (values[i] - mean) * (1 - cos(2 * SPX_PI * (double)i / (double)count));
        real += value * cos(2 * SPX_PI * frequency * (double)i);
        imaginary += value * sin(2 * SPX_PI * frequency * (double)i);
    }
    return (real * real + imaginary * imaginary) / (double)count;
}
