#include "flora/sow.h"

#include "flora/niche.h"

enum { SQUARE_MASK = (1 << SPX_SQUARE_BITS) - 1 };

typedef struct sowing {
    spx_niche niche;
    spx_sprouts *sprouts;
    spx_box box;
    uint64_t seed;
    float rank_step; /* the mean rise in rank from one seed, or family, of a square to the next */
    int members;
    int32_t family_radius;
    uint32_t probe; /* of the family being sown; 0 for real seeds */
    size_t tried;
    uint32_t counted; /* members of families in the plot's own box, that paint would admit */
} sowing;

/* False when memory is short. */
static inline bool try_seed(sowing *s, int32_t x, int32_t z, float rank, uint64_t bits) {
    spx_factors factors;
    s->tried++;
    if (!spx_box_has(s->box, x, z) ||
        !spx_niche_admits(&s->niche, x, z, (uint32_t)(bits >> 2 * SPX_SQUARE_BITS), rank,
                          &factors)) {
        return true;
    }
    spx_sprout sprout = spx_niche_sprout(&s->niche, x, z, rank, &factors, spx_hash_mix(bits));
    sprout.probe = s->probe;
    return SPX_PUSH(s->sprouts, sprout);
}

/* Ranks rise by exponential gaps, which makes the seeds below any rank a Poisson process. Even
 * steps would give every square the same count, and its borders would show. */
static bool sow_singly(sowing *s, spx_box square, uint64_t state, float ceiling) {
    for (float rank = 0;;) {
        uint64_t bits = spx_hash_mix(state += SPX_HASH_STEP);
        float gap = -spx_log((float)(int32_t)((bits >> 41) + 1) * 0x1p-23f);
        rank += SPX_MAX(gap, 0.0f) * s->rank_step;
        if (rank >= ceiling) {
            return true;
        }
        if (!try_seed(s, square.x0 + (int32_t)(bits & SQUARE_MASK),
                      square.z0 + (int32_t)(bits >> SPX_SQUARE_BITS & SQUARE_MASK), rank, bits)) {
            return false;
        }
    }
}

/* A fraction for each square, such that every aligned 2 x 2, 4 x 4, ... of squares holds an even
 * spread of them, in a random order. */
static float stratified_fraction(uint64_t seed, int32_t x, int32_t z) {
    enum { LEVELS = 4 };
    uint32_t digits = 0;
    for (int level = 0; level < LEVELS; level++) {
        uint64_t shuffle =
            spx_hash_at(spx_hash_with(seed, (uint64_t)level), x >> (level + 1), z >> (level + 1));
        uint32_t quarter = (uint32_t)((x >> level & 1) | (z >> level & 1) << 1);
        digits = digits << 2 | ((quarter ^ (uint32_t)shuffle) & 3);
    }
    return ((float)digits + spx_hash_fraction(spx_hash_at(~seed, x, z))) / (1 << 2 * LEVELS);
}

/* A family is several plants won or lost at once, so Poisson families would make counts several
 * times noisier. Their ranks rise evenly from a stratified start, and their members' own scatter
 * hides the squares. */
static bool sow_families(sowing *s, spx_box square, uint64_t state, float ceiling) {
    float start =
        stratified_fraction(s->seed, square.x0 >> SPX_SQUARE_BITS, square.z0 >> SPX_SQUARE_BITS);
    for (int32_t family = 0;; family++) {
        float rank = ((float)family + start) * s->rank_step;
        if (rank >= ceiling) {
            return true;
        }
        uint64_t kin = spx_hash_mix(state += SPX_HASH_STEP);
        int32_t x = square.x0 + (int32_t)(kin & SQUARE_MASK);
        int32_t z = square.z0 + (int32_t)(kin >> SPX_SQUARE_BITS & SQUARE_MASK);
        s->probe += s->probe > 0;
        for (int member = 0; member < s->members; member++) {
            int32_t dx, dz;
            spx_random_offset(&kin, s->family_radius, &dx, &dz);
            if (!try_seed(s, x + dx, z + dz, rank, spx_hash_mix(~kin))) {
                return false;
            }
            s->counted +=
                spx_box_has(s->niche.plot->box, x + dx, z + dz) && rank < s->niche.seeds_per_m2;
        }
    }
}

static sowing sowing_of(spx_plot *plot, uint16_t kind_index) {
    const spx_kind *kind = &plot->plan->kinds[kind_index];
    const spx_species *species = kind->species;
    return (sowing){
        .niche = spx_niche_of(plot, kind_index),
        .sprouts = &plot->sprouts[species->stratum],
        .box = plot->sown[species->stratum],
        .seed = kind->seed,
        .rank_step = (float)species->clump_count / SPX_SQUARE_M2,
        .members = species->clump_count,
        .family_radius =
            species->clump_count > 1 ? spx_ceil(species->clump_radius_m * SPX_LATTICE) : 0,
    };
}

static spx_err run(sowing *s) {
    if (spx_cover_is_bare(s->niche.cover) || s->niche.kind->curve.asked_per_m2 == 0) {
        return SPX_OK;
    }
    spx_box squares = spx_box_coarsen(spx_box_grow(s->box, s->family_radius), SPX_SQUARE_BITS);
    for (int32_t z = squares.z0; z < squares.z1; z++) {
        for (int32_t x = squares.x0; x < squares.x1; x++) {
            spx_box square = spx_box_of_square(x, z, SPX_SQUARE_BITS);
            float ceiling = spx_niche_ceiling(&s->niche, spx_box_grow(square, s->family_radius));
            uint64_t state = spx_hash_at(s->seed, x, z);
            if (ceiling > 0 &&
                !(s->members > 1 || s->probe ? sow_families(s, square, state, ceiling)
                                             : sow_singly(s, square, state, ceiling))) {
                return spx_no_memory(s->niche.plot->problem);
            }
        }
    }
    spx_plot *plot = s->niche.plot;
    plot->work += s->tried;
    if (plot->seed_counts) {
        plot->seed_counts[2 * (s->niche.kind - plot->plan->kinds) + (s->probe > 0)] = s->counted;
    }
    return SPX_OK;
}

spx_err spx_sow(spx_plot *plot, uint16_t kind) {
    sowing s = sowing_of(plot, kind);
    return run(&s);
}

spx_err spx_sow_probes(spx_plot *plot, uint16_t kind, float multiple) {
    sowing s = sowing_of(plot, kind);
    s.seed = spx_hash_text(s.seed, "probes");
    s.rank_step /= multiple;
    s.box = spx_box_clip(s.box, spx_box_grow(plot->box, 2 * s.family_radius));
    /* Families are numbered on from the last probe's. */
    s.probe = 1 + (s.sprouts->count ? s.sprouts->items[s.sprouts->count - 1].probe : 0);
    return run(&s);
}
