#include "core/ecology/compete.h"

#include "core/base/simd.h"
#include "core/ecology/plan_rules.h"

enum {
    COMPARISONS_A_SEED = 8, /* that take about as long */
    PAIRS = 1024,           /* that are found before they are judged */
    ROW_BITS = 2,           /* cells are this much deeper than wide, so a search meets few rows */
    COHORT_SHIFT = 62,
};

enum { LOST_AT_ONCE = 1, LOST_AFTER_WAITING = 2 };

typedef struct pair {
    uint32_t elder, younger;
} pair;

/* Sprouts sorted into the cells of a grid, row by row, with about one a cell. */
typedef struct contest {
    spx_sprout *sprouts;
    size_t count;
    const spx_plan *plan;
    bool banded_apart, has_exceptions;
    int bits; /* of a cell's width */
    spx_box cells;
    uint32_t *starts; /* of each cell's entries, and one more for the end */

    /* Columns of entries, in the order of the grid. */
    int32_t *x, *z, *radius;
    uint32_t *index;

    /* For each sprout. */
    uint64_t *ages; /* its cohort, youth and luck: the lower comes first */
    uint8_t *has_lost;

    /* Rivals, by index. */
    size_t pair_count;
    uint32_t ones[PAIRS + SPX_LANES], others[PAIRS + SPX_LANES];

    SPX_ARRAY(pair) undecided; /* until it is known whether the elder has lost at once */
    size_t comparisons;
    bool failed;
} contest;

static spx_box cells_over(spx_box box, int bits) {
    spx_box wide = spx_box_coarsen(box, bits), deep = spx_box_coarsen(box, bits + ROW_BITS);
    return (spx_box){wide.x0, deep.z0, wide.x1, deep.z1};
}

/* Both count from the grid's corner. */
static inline int32_t column_of(spx_box cells, int bits, int32_t x) {
    return SPX_MIN(SPX_MAX(x >> bits, cells.x0), cells.x1 - 1) - cells.x0;
}

static inline int32_t row_of(spx_box cells, int bits, int32_t z) {
    return SPX_MIN(SPX_MAX(z >> (bits + ROW_BITS), cells.z0), cells.z1 - 1) - cells.z0;
}

static uint64_t age_of(const spx_sprout *sprout) {
    return (uint64_t)sprout->cohort << COHORT_SHIFT |
           (uint64_t)(spx_float_bits(sprout->youth) & INT32_MAX) << 31 | sprout->luck >> 1;
}

static bool sort_into_cells(contest *c, spx_box box) {
    size_t count = c->count, room = count + SPX_LANES;
    while (spx_box_area(cells_over(box, c->bits)) > 2 * count + 4) {
        c->bits++;
    }
    const spx_box cells = c->cells = cells_over(box, c->bits);
    const int bits = c->bits;
    uint32_t *starts = c->starts = spx_alloc(spx_box_area(cells) + 1, sizeof *starts);
    c->x = spx_resize(NULL, 6 * room, sizeof *c->x);
    c->ages = spx_resize(NULL, count, sizeof *c->ages);
    c->has_lost = spx_alloc(count, 1);
    if (!starts || !c->x || !c->ages || !c->has_lost) {
        return false;
    }
    c->z = c->x + room;
    c->radius = c->z + room;
    c->index = (uint32_t *)c->radius + room;
    uint32_t *homes = c->index + room, *turns = homes + room, exceptions = 0;
    for (int32_t *column = c->x; column <= c->radius + room; column += room) {
        memset(column + count, 0, SPX_LANES * sizeof *column);
    }
    for (size_t i = 0; i < count; i++) {
        const spx_sprout *sprout = &c->sprouts[i];
        homes[i] = (uint32_t)(row_of(cells, bits, sprout->z) * (cells.x1 - cells.x0) +
                              column_of(cells, bits, sprout->x));
        c->ages[i] = age_of(sprout);
        exceptions |= sprout->probe | (sprout->flags & SPX_SPROUT_PINNED);
    }
    c->has_exceptions = exceptions || c->banded_apart;
    /* Taking turns here, and not while filling, keeps those stores from waiting on one another. */
    for (size_t i = 0; i < count; i++) {
        turns[i] = starts[homes[i] + 1]++;
    }
    for (size_t cell = 1, sum = 0, end = spx_box_area(cells) + 1; cell < end; cell++) {
        starts[cell] = (uint32_t)(sum += starts[cell]);
    }
    for (size_t i = 0; i < count; i++) {
        const spx_sprout sprout = c->sprouts[i];
        uint32_t at = starts[homes[i]] + turns[i];
        c->x[at] = sprout.x;
        c->z[at] = sprout.z;
        c->radius[at] = sprout.radius;
        c->index[at] = (uint32_t)i;
    }
    return true;
}

/* Whether `a` grows where `b` is counted: on its kind of ground, at the top of its density band. */
static bool grows_among(const spx_kind *a, const spx_kind *b) {
    return a == b || (spx_band_weight(a->density, b->density.max) > 0.5f &&
                      spx_bands_overlap(a->species->slope, b->species->slope) &&
                      spx_bands_overlap(a->species->altitude, b->species->altitude) &&
                      !spx_rules_keep_apart(a, b));
}

static bool is_spared(const contest *c, pair p) {
    const spx_sprout *elder = &c->sprouts[p.elder], *younger = &c->sprouts[p.younger];
    return (elder->probe && elder->probe != younger->probe) ||
           ((elder->flags & SPX_SPROUT_PLACED) && (younger->flags & SPX_SPROUT_PINNED)) ||
           (c->banded_apart &&
            !grows_among(&c->plan->kinds[elder->kind], &c->plan->kinds[younger->kind]));
}

/* Who wins is as good as random, so this takes no branch on it. */
static void judge_pairs(contest *c) {
    c->failed |= !SPX_RESERVE(&c->undecided, c->pair_count);
    const uint64_t *ages = c->ages;
    const spx_sprout *sprouts = c->sprouts;
    const bool spares_small = c->plan->generator->shares_room;
    uint8_t *restrict has_lost = c->has_lost;
    pair *restrict undecided = c->undecided.items;
    size_t waiting = c->undecided.count;
    for (size_t i = 0, count = c->failed ? 0 : c->pair_count; i < count; i++) {
        uint32_t one = c->ones[i], other = c->others[i];
        uint32_t swaps = (ages[other] < ages[one]) | ((ages[other] == ages[one]) & (other < one));
        if (spares_small && (ages[one] ^ ages[other]) >> COHORT_SHIFT == 0) {
            swaps &= sprouts[one].radius <= 3 * sprouts[other].radius; /* `one` is the larger */
        }
        uint32_t both = (one ^ other) & -swaps;
        pair p = {one ^ both, other ^ both};
        if (c->has_exceptions && is_spared(c, p)) {
            continue;
        }
        uint64_t elder = ages[p.elder] >> COHORT_SHIFT, younger = ages[p.younger] >> COHORT_SHIFT;
        bool waits = (elder == SPX_ELDER) & (younger == SPX_YOUNGER);
        if (spares_small) {
            waits |= (elder != SPX_STANDING) &
                     (2 * sprouts[p.elder].radius > 3 * sprouts[p.younger].radius);
        }
        undecided[waiting] = p;
        waiting += waits & !has_lost[p.younger];
        has_lost[p.younger] |= !waits & (younger != SPX_STANDING);
    }
    c->undecided.count = waiting;
    c->pair_count = 0;
}

/* Lists the rivals of one entry among those from `first` up to `end`, at most SPX_LANES of them.
 * Each pair is found by its larger member, so small plants never search a large one's range. */
static inline size_t match(contest *c, size_t at, uint32_t self, uint32_t first, uint32_t end) {
    for (uint32_t other = first; other < SPX_MIN(end, first + SPX_LANES); other++) {
        float dx = (float)(c->x[other] - c->x[self]), dz = (float)(c->z[other] - c->z[self]);
        float apart = (float)SPX_MAX(c->radius[self] + c->radius[other], 1);
        bool is_smaller = c->radius[other] < c->radius[self] + (other < self);
        c->ones[at] = c->index[self];
        c->others[at] = c->index[other];
        at += is_smaller & (dx * dx + dz * dz < apart * apart);
    }
    return at;
}

typedef size_t matcher(contest *c, size_t at, uint32_t self, uint32_t first, uint32_t end);

static SPX_ALWAYS_INLINE void find_rivals(contest *c, matcher *find) {
    const spx_box cells = c->cells;
    const int bits = c->bits;
    size_t pairs = 0, comparisons = 0;
    for (uint32_t self = 0; self < c->count; self++) {
        int32_t x = c->x[self], z = c->z[self], range = 2 * c->radius[self];
        int32_t low = column_of(cells, bits, x - range), high = column_of(cells, bits, x + range);
        int32_t last_row = row_of(cells, bits, z + range);
        for (int32_t row = row_of(cells, bits, z - range); row <= last_row; row++) {
            const uint32_t *starts = &c->starts[(size_t)row * (size_t)(cells.x1 - cells.x0)];
            uint32_t first = starts[low], end = starts[high + 1];
            comparisons += end - first;
            do {
                pairs = find(c, pairs, self, first, end);
                if (pairs >= PAIRS) {
                    c->pair_count = pairs;
                    judge_pairs(c);
                    pairs = 0;
                }
            } while ((first += SPX_LANES) < end);
        }
    }
    c->pair_count = pairs;
    c->comparisons = comparisons;
    judge_pairs(c);
}

/* What find_rivals would compare. */
static double count_comparisons(const contest *c) {
    double count = 0;
    for (uint32_t self = 0; self < c->count; self++) {
        int32_t x = c->x[self], z = c->z[self], range = 2 * c->radius[self];
        int32_t low = column_of(c->cells, c->bits, x - range),
                high = column_of(c->cells, c->bits, x + range);
        int32_t last_row = row_of(c->cells, c->bits, z + range);
        for (int32_t row = row_of(c->cells, c->bits, z - range); row <= last_row; row++) {
            const uint32_t *starts = &c->starts[(size_t)row * (size_t)(c->cells.x1 - c->cells.x0)];
            count += starts[high + 1] - starts[low];
        }
    }
    return count;
}

static void search(contest *c) {
    find_rivals(c, match);
}

#ifdef SPX_HAS_AVX2_CODE
#include <immintrin.h>

typedef int32_t lanes __attribute__((vector_size(32), aligned(4), may_alias));

static inline SPX_AVX2 size_t match_avx2(contest *c, size_t at, uint32_t self, uint32_t first,
                                         uint32_t end) {
    lanes others = (lanes){0, 1, 2, 3, 4, 5, 6, 7} + (int32_t)first;
    lanes radii = *(const lanes *)&c->radius[first];
    __m256 dx = _mm256_cvtepi32_ps((__m256i)(*(const lanes *)&c->x[first] - c->x[self]));
    __m256 dz = _mm256_cvtepi32_ps((__m256i)(*(const lanes *)&c->z[first] - c->z[self]));
    __m256 apart =
        _mm256_max_ps(_mm256_cvtepi32_ps((__m256i)(radii + c->radius[self])), _mm256_set1_ps(1));
    lanes is_smaller = radii < c->radius[self] - (others < (int32_t)self);
    lanes is_rival = is_smaller & (others < (int32_t)end) & (dx * dx + dz * dz < apart * apart);
    unsigned found = (unsigned)_mm256_movemask_ps((__m256)is_rival);
    __m256i places = _mm256_cvtepu8_epi32(_mm_loadu_si64(spx_lane_places[found]));
    __m256i indexes = _mm256_loadu_si256((const void *)&c->index[first]);
    _mm256_storeu_si256((void *)&c->ones[at], _mm256_set1_epi32((int32_t)c->index[self]));
    _mm256_storeu_si256((void *)&c->others[at], _mm256_permutevar8x32_epi32(indexes, places));
    return at + (size_t)__builtin_popcount(found);
}

static SPX_AVX2 void search_avx2(contest *c) {
    find_rivals(c, match_avx2);
}
#else
#define search_avx2 search
#endif

/* Sprouts that take no room, as most debris, are rivals only at one place. A hash set rules that
 * out for far less than a search costs. False if it cannot. */
static bool are_all_apart(const spx_sprouts *sprouts) {
    for (size_t i = 0; i < sprouts->count; i++) {
        if (sprouts->items[i].radius) {
            return false;
        }
    }
    size_t mask = 15;
    while (mask < 4 * sprouts->count) {
        mask = 2 * mask + 1;
    }
    uint32_t *seen = spx_alloc(mask + 1, sizeof *seen);
    bool are_apart = seen != NULL;
    for (size_t i = 0; i < sprouts->count && are_apart; i++) {
        uint64_t hash = spx_hash_at(0, sprouts->items[i].x, sprouts->items[i].z);
        uint32_t mark = (uint32_t)(hash >> 32) | 1;
        size_t slot = hash & mask;
        while (seen[slot] && seen[slot] != mark) {
            slot = (slot + 1) & mask;
        }
        are_apart = !seen[slot];
        seen[slot] = mark;
    }
    spx_free(seen);
    return are_apart;
}

spx_err spx_compete(spx_plot *plot, spx_stratum stratum) {
    spx_sprouts *sprouts = &plot->sprouts[stratum];
    if (sprouts->count < 2 || are_all_apart(sprouts)) {
        plot->work += sprouts->count;
        return SPX_OK;
    }
    contest c = {sprouts->items, sprouts->count, plot->plan, plot->ignores_bands,
                 .bits = SPX_LATTICE_BITS - 5};
    c.failed = !sort_into_cells(&c, plot->sown[stratum]);
    spx_err err = SPX_OK;
    if (plot->counter && !c.failed) {
        err = spx_work_counter_add(plot->counter, count_comparisons(&c) / COMPARISONS_A_SEED,
                                   plot->problem);
    }
    if (!c.failed && !err) {
        SPX_CHOOSE(search_avx2, search)(&c);
        for (size_t i = 0; i < c.undecided.count; i++) {
            pair p = c.undecided.items[i];
            c.has_lost[p.younger] |= c.has_lost[p.elder] & LOST_AT_ONCE ? 0 : LOST_AFTER_WAITING;
        }
        for (size_t i = 0; i < c.count; i++) {
            c.sprouts[i].flags |= c.has_lost[i] ? SPX_SPROUT_LOST : 0;
        }
    }
    plot->work += sprouts->count + c.comparisons / COMPARISONS_A_SEED;
    spx_free(c.starts);
    spx_free(c.x);
    spx_free(c.ages);
    spx_free(c.has_lost);
    spx_free(c.undecided.items);
    return c.failed ? spx_no_memory(plot->problem) : err;
}
