#include "flora/cards.h"

#include "flora/blue_noise.h"
#include "flora/harvest.h"
#include "flora/niche.h"

/* A shear is straight between knots at the edges of the noise's parts. It has a short wave, which
 * moves each repeat by more than a card's spacing, and a long one, which bends the rows of repeats.
 * Together they never slope by more than 0.3, so neighbours stay apart. The last shear has only the
 * short one. */
enum {
    PART_BITS = SPX_BLUE_PART_BITS,
    PART = 1 << PART_BITS,
    SHORT_WAVE_BITS = 1, /* knots from one crest to the next, as a power of two */
    LONG_WAVE_BITS = 5,
    SHORT_HEIGHT = 1400, /* lattice units from trough to crest */
    LONG_HEIGHT = 16000,
};

enum { CLASS_BITS = 3, CLASS_MASK = (1 << CLASS_BITS) - 1, MAX_PASSES = 1 << 2 * CLASS_BITS };

_Static_assert(MAX_PASSES *(SPX_BLUE_POINTS / SPX_BLUE_M2) == SPX_MOST_CARDS_PER_M2, "all passes");

static int32_t wave_at(uint64_t seed, int32_t knot, int bits, int32_t height) {
    int32_t a = (int32_t)(spx_hash_at(seed, knot >> bits, bits) % (uint64_t)height);
    int32_t b = (int32_t)(spx_hash_at(seed, (knot >> bits) + 1, bits) % (uint64_t)height);
    return a + ((b - a) * (knot & ((1 << bits) - 1)) >> bits);
}

static int32_t shear_at_knot(uint64_t seed, int32_t knot) {
    /* The constant shifts each species' copy of the noise to a place of its own. */
    return (int32_t)(seed >> (64 - SPX_BLUE_BITS)) +
           wave_at(seed, knot, SHORT_WAVE_BITS, SHORT_HEIGHT) +
           wave_at(seed, knot, LONG_WAVE_BITS, LONG_HEIGHT);
}

static inline int32_t between_knots(int32_t a, int32_t b, int32_t offset) {
    return a + ((b - a) * offset >> PART_BITS);
}

/* One pass of the noise over a box. Past the noise's last point, further passes lie over it. */
typedef struct pass {
    spx_niche niche;
    uint16_t kind;
    spx_box box;
    spx_box
        rough; /* the box, out to whole squares of 8 x 8, and to all that the last shear brings */
    spx_instances *out;
    int32_t index;
    uint64_t seed;
    float first_order;
    int32_t first_knot; /* along X, of the shear in Z */
    int32_t *z_shears;
    int32_t *last_shears; /* from the knot at rough.z0 */
} pass;

static inline void try_card(pass *p, int32_t x, int32_t z, float order) {
    uint64_t bits = spx_hash_at(p->niche.kind->seed, x, z);
    float rank = (order + spx_hash_fraction(bits >> 48)) * (1.0f / SPX_BLUE_M2);
    spx_factors factors;
    if (!spx_niche_admits(&p->niche, x, z, (uint32_t)(bits >> 32), rank, &factors)) {
        return;
    }
    spx_plot *plot = p->niche.plot;
    spx_mark *removal = plot->removals.count ? spx_plot_removal(plot, x, z, p->kind) : NULL;
    if (removal) {
        removal->is_met = true;
        return;
    }
    spx_sprout sprout = spx_niche_sprout(&p->niche, x, z, rank, &factors, bits);
    p->out->items[p->out->count++] = spx_instance_of(plot, &sprout);
}

/* The lattice points of the box to which the part at (i, j) may go. */
static spx_box destination(const pass *p, int32_t i, int32_t j, const int32_t x_shears[static 2]) {
    spx_box to = {i * PART + SPX_MIN(x_shears[0], x_shears[1]), p->rough.z0,
                  (i + 1) * PART + SPX_MAX(x_shears[0], x_shears[1]), p->rough.z1};
    to = spx_box_clip(to, p->rough);
    if (spx_box_is_empty(to)) {
        return to;
    }
    int32_t least = INT32_MAX, greatest = INT32_MIN;
    for (int32_t knot = to.x0 >> PART_BITS; knot <= ((to.x1 - 1) >> PART_BITS) + 1; knot++) {
        least = SPX_MIN(least, p->z_shears[knot - p->first_knot]);
        greatest = SPX_MAX(greatest, p->z_shears[knot - p->first_knot]);
    }
    return spx_box_clip(to, (spx_box){to.x0, j * PART + least, to.x1, (j + 1) * PART + greatest});
}

static bool lay_part(pass *p, int32_t i, int32_t j, const int32_t x_shears[static 2]) {
    spx_box to = destination(p, i, j, x_shears);
    if (spx_box_is_empty(to)) {
        return true;
    }
    spx_box landing =
        spx_box_grow((spx_box){to.x0, to.z0, to.x1 + SHORT_HEIGHT, to.z1}, CLASS_MASK);
    float last_order = spx_niche_ceiling(&p->niche, landing) * SPX_BLUE_M2 - p->first_order;
    int32_t wrap = SPX_BLUE_PARTS_ACROSS - 1,
            part = (j & wrap) * SPX_BLUE_PARTS_ACROSS + (i & wrap);
    const spx_blue_point *point = &spx_blue_points[spx_blue_starts[part]];
    const spx_blue_point *end = &spx_blue_points[spx_blue_starts[part + 1]];
    if (!SPX_RESERVE(p->out, (size_t)(end - point))) {
        return false;
    }
    for (; point < end && (float)point->order < last_order; point++) {
        int32_t x = i * PART + point->x + between_knots(x_shears[0], x_shears[1], point->z);
        if (x < to.x0 || x >= to.x1) {
            continue;
        }
        const int32_t *z_shears = &p->z_shears[(x >> PART_BITS) - p->first_knot];
        int32_t z = j * PART + point->z + between_knots(z_shears[0], z_shears[1], x & (PART - 1));
        if (z < to.z0 || z >= to.z1) {
            continue;
        }
        const int32_t *last = &p->last_shears[(z >> PART_BITS) - (p->rough.z0 >> PART_BITS)];
        x += between_knots(last[0], last[1], z & (PART - 1));
        /* Each pass keeps to its own lattice point in every 8 x 8, so passes never meet. */
        x = (x & ~CLASS_MASK) | ((p->index + (z >> CLASS_BITS)) & CLASS_MASK);
        z = (z & ~CLASS_MASK) | (((p->index >> CLASS_BITS) + (x >> CLASS_BITS)) & CLASS_MASK);
        if (spx_box_has(p->box, x, z)) {
            try_card(p, x, z, p->first_order + (float)point->order);
        }
    }
    return true;
}

/* Those that a span of the lattice lies between. */
static int32_t count_knots(int32_t from, int32_t to) {
    return ((to - 1) >> PART_BITS) - (from >> PART_BITS) + 2;
}

static bool lay_pass(pass *p) {
    int32_t *z_shears = p->z_shears, knot_count = count_knots(p->rough.x0, p->rough.x1);
    int32_t least = INT32_MAX, greatest = INT32_MIN;
    for (int32_t k = 0; k < knot_count; k++) {
        z_shears[k] = shear_at_knot(p->seed, p->first_knot + k);
        least = SPX_MIN(least, z_shears[k]);
        greatest = SPX_MAX(greatest, z_shears[k]);
    }
    uint64_t x_seed = spx_hash_mix(p->seed), last_seed = spx_hash_mix(x_seed);
    for (int32_t k = 0; k < count_knots(p->rough.z0, p->rough.z1); k++) {
        p->last_shears[k] =
            wave_at(last_seed, (p->rough.z0 >> PART_BITS) + k, SHORT_WAVE_BITS, SHORT_HEIGHT);
    }
    for (int32_t j = (p->rough.z0 - greatest) >> PART_BITS; j <= (p->rough.z1 - least) >> PART_BITS;
         j++) {
        const int32_t x_shears[2] = {shear_at_knot(x_seed, j), shear_at_knot(x_seed, j + 1)};
        int32_t first = (p->rough.x0 - SPX_MAX(x_shears[0], x_shears[1])) >> PART_BITS;
        int32_t last = (p->rough.x1 - SPX_MIN(x_shears[0], x_shears[1])) >> PART_BITS;
        for (int32_t i = first; i <= last; i++) {
            if (!lay_part(p, i, j, x_shears)) {
                return false;
            }
        }
    }
    return true;
}

spx_err spx_cards_lay(spx_plot *plot, uint16_t kind, spx_box box, spx_instances *out) {
    spx_box rough = {(box.x0 & ~CLASS_MASK) - SHORT_HEIGHT, box.z0 & ~CLASS_MASK,
                     (box.x1 + CLASS_MASK) & ~CLASS_MASK, (box.z1 + CLASS_MASK) & ~CLASS_MASK};
    pass p = {spx_niche_of(plot, kind), kind, box, rough, out, .first_knot = rough.x0 >> PART_BITS};
    float orders = spx_niche_ceiling(&p.niche, box) * SPX_BLUE_M2;
    p.z_shears =
        spx_arena_alloc(&plot->arena, (size_t)count_knots(rough.x0, rough.x1), sizeof(int32_t));
    p.last_shears =
        spx_arena_alloc(&plot->arena, (size_t)count_knots(rough.z0, rough.z1), sizeof(int32_t));
    bool done = p.z_shears && p.last_shears;
    for (; done && p.index < MAX_PASSES && (float)p.index * SPX_BLUE_POINTS < orders; p.index++) {
        p.seed = spx_hash_with(p.niche.kind->seed, (uint64_t)p.index);
        p.first_order = (float)p.index * SPX_BLUE_POINTS;
        done = lay_pass(&p);
    }
    return done ? SPX_OK : spx_no_memory(plot->problem);
}
