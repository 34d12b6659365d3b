#include "flora/patches.h"

#include "field/noise.h"

/* The lie of the land is taken across twice this, so that bumps do not turn a grove. */
#define CONTOUR_BASE_M 4.0

/* On ground flatter than this, long patches all lie one way, as if it fell gently north-west. */
#define GENTLEST_RISE 0.004

/* The share of the ground that is neither in a patch nor in the open. */
#define EDGE_SHARE 0.2

static float noise_along(const spx_patch_field *field, spx_point at, spx_point way) {
    double step = field->taps > 1 ? (field->patches.stretch - 1) / (field->taps - 1) : 0;
    float sum = 0;
    for (int tap = 0; tap < field->taps; tap++) {
        double offset = (tap - (field->taps - 1) / 2.0) * step;
        sum += spx_noise(field->seed, at.x / field->patches.size_m + offset * way.x,
                         at.z / field->patches.size_m + offset * way.z);
    }
    return sum;
}

static float measure_gain(const spx_patch_field *field) {
    enum { SAMPLES = 512 };
    spx_patch_field unseeded = *field;
    unseeded.seed = 0;
    float squares = 0;
    for (int i = 0; i < SAMPLES; i++) {
        spx_point at = {i * 1.37 * field->patches.size_m, i * 7.91 * field->patches.size_m};
        spx_point way = {spx_cos_turns(i * 0.618), spx_sin_turns(i * 0.618)};
        float value = noise_along(&unseeded, at, way);
        squares += value * value;
    }
    return sqrtf(SAMPLES / squares);
}

spx_patch_field spx_patch_field_of(spx_patches patches, uint64_t seed) {
    spx_patch_field field = {.patches = patches, .seed = seed, .gain = 1};
    field.node_bits = SPX_LATTICE_BITS + 2;
    while (field.node_bits > SPX_LATTICE_BITS - 2 &&
           (1 << field.node_bits) > patches.size_m * SPX_LATTICE / 5) {
        field.node_bits--;
    }
    field.taps = spx_ceil((patches.stretch - 1) * 2.5) + 1;
    if (field.taps > 1) {
        field.gain = measure_gain(&field);
    }
    double edge = SPX_MIN(EDGE_SHARE, 2 * SPX_MIN(patches.cover, 1 - patches.cover));
    field.cover = edge > 0 ? (float)patches.cover : 2;
    field.sharpness = edge > 0 ? (float)(1 / edge) : 1;
    return field;
}

double spx_patch_field_contour_m(const spx_patch_field *field) {
    return field->taps > 1 ? CONTOUR_BASE_M + (double)(1 << field->node_bits) / SPX_LATTICE : 0;
}

static double rise_across(spx_relief *relief, spx_point at, double dx, double dz) {
    return (spx_relief_at(relief, (spx_point){at.x + dx, at.z + dz}).y_m -
            spx_relief_at(relief, (spx_point){at.x - dx, at.z - dz}).y_m) /
           (2 * CONTOUR_BASE_M);
}

static spx_point contour_way(spx_relief *relief, spx_point at) {
    double x = rise_across(relief, at, CONTOUR_BASE_M, 0);
    double z = rise_across(relief, at, 0, CONTOUR_BASE_M);
    double lacking = SPX_MAX(GENTLEST_RISE - sqrt(x * x + z * z), 0);
    x += 0.45 * lacking;
    z += 0.89 * lacking;
    double length = sqrt(x * x + z * z) + 1e-12;
    return (spx_point){-z / length, x / length};
}

float spx_patch_field_node(const spx_patch_field *field, spx_relief *relief, int32_t i, int32_t j) {
    spx_point at = spx_lattice_point(i * (1 << field->node_bits), j * (1 << field->node_bits));
    spx_point way = field->taps > 1 ? contour_way(relief, at) : (spx_point){0};
    return spx_noise_share(noise_along(field, at, way) * field->gain);
}

bool spx_patch_window_open(spx_patch_window *window, const spx_patch_field *field,
                           spx_relief *relief, spx_box box, spx_arena *arena) {
    spx_box nodes = spx_box_coarsen(box, field->node_bits);
    nodes.x1++;
    nodes.z1++;
    *window = (spx_patch_window){field, relief, nodes,
                                 spx_arena_alloc(arena, spx_box_area(nodes), sizeof(float))};
    return window->levels != NULL;
}

void spx_patch_window_fill(spx_patch_window *window, int32_t i, int32_t j) {
    for (int corner = 0; corner < 4; corner++) {
        int32_t x = i + corner % 2, z = j + corner / 2;
        float *level = &window->levels[spx_box_index(window->nodes, x, z)];
        if (*level == 0) {
            *level = 1 + spx_patch_field_node(window->field, window->relief, x, z);
        }
    }
}

float spx_patch_field_at(const spx_patch_field *field, int32_t x, int32_t z) {
    spx_relief flat = {0};
    float levels[4] = {0};
    int32_t i = x >> field->node_bits, j = z >> field->node_bits;
    spx_patch_window window = {field, &flat, {i, j, i + 2, j + 2}, levels};
    return spx_patch_window_at(&window, x, z);
}
