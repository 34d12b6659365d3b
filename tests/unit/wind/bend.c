#include "bend.h"

#include "core/base/exact.h"

double length_of(triple v) {
    return sqrt(v.x * v.x + v.y * v.y + v.z * v.z);
}

static triple plus(triple a, triple b, double times) {
    return (triple){a.x + b.x * times, a.y + b.y * times, a.z + b.z * times};
}

static triple scaled(triple v, double times) {
    return plus((triple){0}, v, times);
}

static triple left(triple v) {
    return (triple){v.z, 0, -v.x};
}

static triple saturated(triple load, double stiffness) {
    return scaled(load, 1 / hypot(length_of(load), stiffness));
}

static double wave(const spx_wind_moment *moment, double hertz, double turns) {
    return spx_sin_turns(floor(256 * hertz + 0.5) * fmod(moment->time_s, 256) / 256 + turns);
}

triple bend(const spx_wind_moment *moment, plant p, triple offset_m, triple color) {
    double height = p.height_m;
    spx_air air = spx_wind_sample(
        moment, (const double[]){p.root_m.x, fmax(height * 2 / 3, 0.5), p.root_m.z});
    triple wind = {air.velocity_mps[0], 0, air.velocity_mps[2]};
    double hertz = 2.1 / sqrt(height + 0.5);
    double part = p.phase + 0.618 * floor(255 * color.y + 0.5);

    double along = 1 + 0.3 * wave(moment, hertz, p.phase) + 0.15 * wave(moment, 1.6 * hertz, part) +
                   spx_clamp(0.7 * air.ripple / (1 + height * height), -0.5, 1);
    double across =
        0.12 * wave(moment, 0.8 * hertz, 2 * p.phase) + 0.1 * wave(moment, 1.3 * hertz, 2 * part);
    triple lean =
        saturated(plus(scaled(wind, along), left(wind), across), fmin(7 + 2.2 * height, 20));
    double give = color.z * spx_clamp(offset_m.y / height, 0, 1);
    triple moved = plus(offset_m, lean, give * offset_m.y * 2.2 / (1 + height / 2));

    double leaf = p.phase + 1.7 * offset_m.x + 0.2 * offset_m.y + 1.3 * offset_m.z;
    triple flutter = {wave(moment, 4.5, leaf), wave(moment, 6.25, 1.3 * leaf),
                      wave(moment, 5.25, 0.7 * leaf)};
    moved = plus(moved, flutter, 0.1 * give * length_of(lean) * fmin(height, 1));
    moved = scaled(moved, length_of(offset_m) / fmax(length_of(moved), 1e-6));

    triple fly = saturated(wind, 6);
    double flap = 0.35 * wave(moment, 2, part - 1.5 * color.x);
    triple cloth = plus(fly, left(fly), flap);
    cloth.y = 0.5 * flap * length_of(fly);
    return plus(moved, cloth, color.x * 0.15 * fmin(height, 4));
}
