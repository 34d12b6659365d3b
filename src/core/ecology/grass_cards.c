#include "core/ecology/grass_cards.h"

#include "core/ecology/blue_noise.h"
#include "core/ecology/emit_instances.h"
#include "core/ecology/plot_objects.h"
#include "core/ecology/suitability.h"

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

/* A shear over the stretch that one part can cover, which spans at most this many knots. */
enum { BENDS = 3 };
typedef struct shear {
    int32_t first, base; /* the first knot's place, and the shear there */
    int32_t rises[BENDS];
} shear;

enum { STEEPEST = (SHORT_HEIGHT >> SHORT_WAVE_BITS) + (LONG_HEIGHT >> LONG_WAVE_BITS) + 2 };
_Static_assert(2 * PART + BENDS * STEEPEST <= BENDS * PART, "from anywhere between two knots");

/* `knots` are the shear at each from `first_knot` on. */
static shear shear_from(const int32_t *knots, int32_t first_knot, int32_t place) {
    const int32_t *at = &knots[(place >> PART_BITS) - first_knot];
    return (shear){place & -PART, at[0], {at[1] - at[0], at[2] - at[1], at[3] - at[2]}};
}

static inline int32_t ramp(int32_t rise, int32_t offset) {
    return rise * SPX_MIN(SPX_MAX(offset, 0), PART) >> PART_BITS;
}

static inline int32_t shear_at(const shear *s, int32_t place) {
    int32_t offset = place - s->first;
    return s->base + ramp(s->rises[0], offset) + ramp(s->rises[1], offset - PART) +
           ramp(s->rises[2], offset - 2 * PART);
}

typedef struct cards {
    uint32_t looks[SPX_SEEDS];
    float y_m[SPX_SEEDS];
    uint32_t turn[SPX_SEEDS], tint[SPX_SEEDS], sort[SPX_SEEDS];
} cards;

/* One pass of the noise over a box. Past the noise's last point, further passes lie over it. */
typedef struct pass {
    spx_suitability suitability;
    spx_box box;
    spx_box rough; /* the box, out to squares of 8 x 8, and to all that the last shear brings */
    spx_instances *out;
    int32_t index;
    uint64_t seed;
    float first_order;
    int32_t first_knot; /* along X, of the shear in Z */
    int32_t *z_shears;
    int32_t *last_shears; /* from the knot at rough.z0 */
    spx_seeds seeds;      /* whose rank is still their order */
    cards cards;
} pass;

SPX_KERNEL(draw_chances, (uint64_t seed, spx_seeds *restrict s, cards *restrict c), (seed, s, c)) {
    for (size_t i = 0, count = s->count; i < count; i++) {
        uint32_t looks = c->looks[i] = spx_instance_looks(seed, s->x[i], s->z[i]);
        s->bits[i] = spx_hash32_next(looks);
        s->rank[i] = (s->rank[i] + spx_hash_fraction(looks)) * (1.0f / SPX_BLUE_M2);
    }
}

SPX_KERNEL(dress,
           (const spx_suitability *suitability, const spx_seeds *restrict s, cards *restrict c),
           (suitability, s, c)) {
    const spx_growth_rates habit = suitability->habit;
    const int variants = suitability->kind->species->variants;
    const float sink_m = (float)suitability->kind->species->sink_m;
    const uint32_t kind = suitability->kind_index;
    for (size_t i = 0, count = s->count; i < count; i++) {
        spx_growth growth = spx_seed_growth(&habit, s, i);
        uint32_t looks = c->looks[i];
        c->y_m[i] = spx_sunk_m(sink_m, growth.scale);
        c->turn[i] = spx_turn_word(looks, growth.scale);
        c->tint[i] = spx_tint_word(looks, growth.vigour);
        c->sort[i] = spx_sort_word(kind, spx_looks_variant(looks, variants), growth.detail);
    }
}

/* Takes out the cards that were removed by hand, and says how many are left. */
static size_t spare_removed(const spx_plot *plot, spx_instance *laid, size_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        spx_plot_object *removal = spx_plot_removal(plot, laid[i].x, laid[i].z, laid[i].kind);
        if (removal) {
            removal->is_met = true;
        } else {
            laid[kept++] = laid[i];
        }
    }
    return kept;
}

/* Turns the seeds so far into cards. False when memory is short. */
static bool flush(pass *p) {
    spx_seeds *s = &p->seeds;
    spx_plot *plot = p->suitability.plot;
    if (!SPX_RESERVE(p->out, SPX_SEEDS)) {
        return false;
    }
    cards *c = &p->cards;
    draw_chances(p->suitability.kind->seed, s, c);
    size_t count = spx_suitability_sift(&p->suitability, s);
    dress(&p->suitability, s, c);
    spx_instance *restrict laid = p->out->items + p->out->count;
    for (size_t k = 0; k < count; k++) {
        uint32_t i = s->sprouting[k];
        spx_instance_set(&laid[k], s->x[i], s->z[i], c->y_m[i], c->turn[i], c->tint[i], c->sort[i]);
    }
    count = plot->removals.count ? spare_removed(plot, laid, count) : count;
    spx_stand_on_terrain(plot, laid, count);
    p->out->count += count;
    s->count = 0;
    return true;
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

/* Where one part's points go. */
typedef struct placing {
    int32_t x0, z0, x_rise; /* the part's corner after the first shear, and that shear's slope */
    shear z, last;
    spx_box to, box;
    int32_t index;
    float first_order;
} placing;

/* Appends `count` points, rounded up to whole vectors, and says in `keeps` which are in the box. */
SPX_KERNEL(place, (const placing *placed, size_t first, size_t count, spx_seeds *restrict s),
           (placed, first, count, s)) {
    const placing p = *placed;
    size_t at = s->count;
    for (size_t i = 0; i < (count + SPX_LANES - 1) / SPX_LANES * SPX_LANES; i++) {
        int32_t point = spx_blue_noise.places[first + i], down = point >> 16;
        int32_t x = p.x0 + (point & 0xffff) + (p.x_rise * down >> PART_BITS);
        int32_t z = p.z0 + down + shear_at(&p.z, x);
        int32_t is_near = spx_box_mask(p.to, x, z);
        x += shear_at(&p.last, z);
        /* Each pass keeps to its own lattice point in every 8 x 8, so passes never meet. */
        x = (x & ~CLASS_MASK) | ((p.index + (z >> CLASS_BITS)) & CLASS_MASK);
        z = (z & ~CLASS_MASK) | (((p.index >> CLASS_BITS) + (x >> CLASS_BITS)) & CLASS_MASK);
        s->x[at + i] = x;
        s->z[at + i] = z;
        s->rank[at + i] = p.first_order + spx_blue_noise.orders[first + i];
        s->keeps[i] = is_near & spx_box_mask(p.box, x, z);
    }
}

/* The first point from `first` up to `end` whose order is not below this. */
static size_t end_of_order(size_t first, size_t end, float order) {
    size_t count = end - first;
    for (; count > 1; count -= count / 2) {
        first += spx_blue_noise.orders[first + count / 2 - 1] < order ? count / 2 : 0;
    }
    return first + (count && spx_blue_noise.orders[first] < order);
}

static bool lay_part(pass *p, int32_t i, int32_t j, const int32_t x_shears[static 2]) {
    spx_box to = destination(p, i, j, x_shears);
    if (spx_box_is_empty(to)) {
        return true;
    }
    spx_box landing =
        spx_box_grow((spx_box){to.x0, to.z0, to.x1 + SHORT_HEIGHT, to.z1}, CLASS_MASK);
    float last_order =
        spx_suitability_ceiling(&p->suitability, landing) * SPX_BLUE_M2 - p->first_order;
    int32_t wrap = SPX_BLUE_PARTS_ACROSS - 1,
            part = (j & wrap) * SPX_BLUE_PARTS_ACROSS + (i & wrap);
    placing placed = {
        .x0 = i * PART + x_shears[0],
        .z0 = j * PART,
        .x_rise = x_shears[1] - x_shears[0],
        .z = shear_from(p->z_shears, p->first_knot, to.x0),
        .last = shear_from(p->last_shears, p->rough.z0 >> PART_BITS, to.z0),
        .to = to,
        .box = p->box,
        .index = p->index,
        .first_order = p->first_order,
    };
    bool is_inside = spx_box_covers(p->box, landing);
    size_t first = spx_blue_noise.starts[part];
    size_t end = end_of_order(first, spx_blue_noise.starts[part + 1], last_order);
    for (size_t count; first < end; first += count) {
        count = SPX_MIN(end - first, SPX_SEEDS - p->seeds.count);
        place(&placed, first, count, &p->seeds);
        if (is_inside) {
            p->seeds.count += count;
        } else {
            spx_seeds_take(&p->seeds, count, false);
        }
        if (p->seeds.count > SPX_SEEDS - SPX_SEEDS / 8 && !flush(p)) {
            return false;
        }
    }
    return true;
}

/* Those that a span of the lattice lies between, and that a shear from its end reads. */
static int32_t count_knots(int32_t from, int32_t to) {
    return ((to - 1) >> PART_BITS) - (from >> PART_BITS) + 1 + BENDS;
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
    SPX_TRY(spx_work_budget_check(plot->budget, plot->problem));
    spx_box rough = {(box.x0 & ~CLASS_MASK) - SHORT_HEIGHT, box.z0 & ~CLASS_MASK,
                     (box.x1 + CLASS_MASK) & ~CLASS_MASK, (box.z1 + CLASS_MASK) & ~CLASS_MASK};
    pass p = {spx_suitability_of(plot, kind), box, rough, out, .first_knot = rough.x0 >> PART_BITS};
    float orders =
        p.suitability.is_ruled_out ? 0 : spx_suitability_ceiling(&p.suitability, box) * SPX_BLUE_M2;
    p.z_shears =
        spx_arena_alloc(&plot->arena, (size_t)count_knots(rough.x0, rough.x1), sizeof(int32_t));
    p.last_shears =
        spx_arena_alloc(&plot->arena, (size_t)count_knots(rough.z0, rough.z1), sizeof(int32_t));
    bool done = p.z_shears && p.last_shears;
    for (; done && p.index < MAX_PASSES && (float)p.index * SPX_BLUE_POINTS < orders; p.index++) {
        p.seed = spx_hash_with(p.suitability.kind->seed, (uint64_t)p.index);
        p.first_order = (float)p.index * SPX_BLUE_POINTS;
        done = lay_pass(&p);
    }
    return done && flush(&p) ? SPX_OK : spx_no_memory(plot->problem);
}
