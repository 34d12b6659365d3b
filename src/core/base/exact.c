#include "core/base/exact.h"

bool spx_floats_are_exact(void) {
    volatile double unknown[] = {1 + 0x1p-30, 1 + 0x1p-29, 0x1p60, 5};
    double root = unknown[0], rounded_square = unknown[1], large = unknown[2], five = unknown[3];
    unknown[0] = root * root - rounded_square;
    unknown[1] = (five + large) - large;
    unknown[2] = five / 3;
    return unknown[0] == 0 && unknown[1] == 0 && unknown[2] == 5.0 / 3;
}

double spx_sin_turns(double turns) {
    double near_zero = turns - floor(turns + 0.5);
    if (fabs(near_zero) > 0.25) {
        near_zero = (near_zero > 0 ? 0.5 : -0.5) - near_zero;
    }
    double x = near_zero * (2 * SPX_PI);
    double series = 1;
    for (int n = 18; n >= 2; n -= 2) {
        series = 1 - series * (x * x) / (n * (n + 1));
    }
    return x * series;
}

double spx_cos_turns(double turns) {
    return spx_sin_turns(turns - floor(turns) + 0.25);
}

double spx_atan_degrees(double ratio) {
    /* Halving the angle twice brings it to where the series converges quickly. */
    double x = ratio / (1 + sqrt(1 + ratio * ratio));
    x = x / (1 + sqrt(1 + x * x));
    double series = 0;
    for (int n = 15; n >= 1; n -= 2) {
        series = 1.0 / n - series * (x * x);
    }
    return 4 * x * series * (180 / SPX_PI);
}

double spx_angle_degrees(double x, double y) {
    double across = fabs(x), up = fabs(y);
    double angle = up == 0       ? 0
                   : up < across ? spx_atan_degrees(up / across)
                                 : 90 - spx_atan_degrees(across / up);
    angle = x < 0 ? 180 - angle : angle;
    return y < 0 && angle > 0 ? 360 - angle : angle;
}
