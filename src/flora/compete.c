#include "flora/compete.h"

#include "flora/discs.h"

enum { COMPARISONS_A_SEED = 8 }; /* that take about as long */

typedef struct entry {
    int32_t x, z, radius;
    uint32_t index;
} entry;

typedef struct pair {
    uint32_t elder, younger;
} pair;

/* Sprouts sorted into the squares of a grid, row by row, with about one a square. */
typedef struct contest {
    spx_sprout *sprouts;
    const spx_plan *plan;
    bool banded_apart;
    int bits;
    spx_box squares;
    uint32_t *starts; /* of each square's entries, and one more for the end */
    entry *entries;
    SPX_ARRAY(pair) undecided; /* until it is known whether the elder survives */
    size_t comparisons;
    bool failed;
} contest;

static inline int32_t column_of(const contest *c, int32_t x) {
    int32_t column = x >> c->bits;
    return SPX_MIN(SPX_MAX(column, c->squares.x0), c->squares.x1 - 1);
}

static inline int32_t row_of(const contest *c, int32_t z) {
    int32_t row = z >> c->bits;
    return SPX_MIN(SPX_MAX(row, c->squares.z0), c->squares.z1 - 1);
}

static inline size_t square_of(const contest *c, const spx_sprout *sprout) {
    return spx_box_index(c->squares, column_of(c, sprout->x), row_of(c, sprout->z));
}

static bool sort_into_squares(contest *c, size_t count, spx_box box) {
    while (spx_box_area(spx_box_coarsen(box, c->bits)) > 2 * count + 4) {
        c->bits++;
    }
    c->squares = spx_box_coarsen(box, c->bits);
    size_t squares = spx_box_area(c->squares);
    c->starts = spx_alloc(squares + 2, sizeof *c->starts);
    c->entries = spx_resize(NULL, count, sizeof *c->entries);
    if (!c->starts || !c->entries) {
        return false;
    }
    /* Counted two places on and filled one place on, the starts end up in place. */
    for (size_t i = 0; i < count; i++) {
        c->starts[square_of(c, &c->sprouts[i]) + 2]++;
    }
    for (size_t square = 2; square < squares + 2; square++) {
        c->starts[square] += c->starts[square - 1];
    }
    for (size_t i = 0; i < count; i++) {
        const spx_sprout *sprout = &c->sprouts[i];
        c->entries[c->starts[square_of(c, sprout) + 1]++] =
            (entry){sprout->x, sprout->z, sprout->radius, (uint32_t)i};
    }
    return true;
}

static bool overlap(spx_band a, spx_band b) {
    return a.min < b.max && b.min < a.max;
}

/* Whether `a` grows where `b` is counted: on its kind of ground, at the top of its density band. */
static bool grows_among(const spx_species *a, const spx_species *b) {
    return a == b || (spx_band_weight(a->density, b->density.max) > 0.5f &&
                      overlap(a->slope, b->slope) && overlap(a->altitude, b->altitude));
}

static bool comes_first(const spx_sprout *a, const spx_sprout *b) {
    if (a->cohort != b->cohort) {
        return a->cohort < b->cohort;
    }
    if (a->youth != b->youth) {
        return a->youth < b->youth;
    }
    return a->luck != b->luck ? a->luck < b->luck : a < b;
}

static void judge(contest *c, uint32_t one, uint32_t other) {
    pair p =
        comes_first(&c->sprouts[one], &c->sprouts[other]) ? (pair){one, other} : (pair){other, one};
    const spx_sprout *elder = &c->sprouts[p.elder];
    spx_sprout *younger = &c->sprouts[p.younger];
    bool spared = younger->cohort == SPX_STANDING || (younger->flags & SPX_SPROUT_LOST) ||
                  (elder->probe && elder->probe != younger->probe) ||
                  ((elder->flags & SPX_SPROUT_PLACED) && (younger->flags & SPX_SPROUT_PINNED));
    if (spared || (c->banded_apart && !grows_among(c->plan->kinds[elder->kind].species,
                                                   c->plan->kinds[younger->kind].species))) {
        return;
    }
    if (elder->cohort == SPX_ELDER && younger->cohort == SPX_YOUNGER) {
        c->failed |= !SPX_PUSH(&c->undecided, p);
    } else {
        younger->flags |= SPX_SPROUT_LOST;
    }
}

/* Each pair is found by its larger member, so small plants never search a large one's range. */
static void find_rivals(contest *c, const entry *self) {
    int32_t range = 2 * self->radius;
    int32_t first = column_of(c, self->x - range), last = column_of(c, self->x + range);
    int32_t last_row = row_of(c, self->z + range);
    for (int32_t row = row_of(c, self->z - range); row <= last_row; row++) {
        const uint32_t *starts = &c->starts[spx_box_index(c->squares, first, row)];
        const entry *end = &c->entries[starts[last - first + 1]];
        c->comparisons += starts[last - first + 1] - starts[0];
        for (const entry *other = &c->entries[starts[0]]; other < end; other++) {
            int32_t apart = self->radius + other->radius;
            bool is_smaller =
                (other->radius < self->radius) | ((other->radius == self->radius) & (other < self));
            if (is_smaller &
                spx_is_within(other->x - self->x, other->z - self->z, SPX_MAX(apart, 1))) {
                judge(c, self->index, other->index);
            }
        }
    }
}

bool spx_compete(spx_sprouts *sprouts, spx_box box, const spx_plan *plan, bool banded_apart,
                 size_t *work) {
    if (sprouts->count < 2) {
        return true;
    }
    contest c = {sprouts->items, plan, banded_apart, .bits = SPX_LATTICE_BITS - 4};
    c.failed = !sort_into_squares(&c, sprouts->count, box);
    for (size_t i = 0; i < sprouts->count && !c.failed; i++) {
        find_rivals(&c, &c.entries[i]);
    }
    for (size_t i = 0; i < c.undecided.count; i++) {
        pair p = c.undecided.items[i];
        if (!(c.sprouts[p.elder].flags & SPX_SPROUT_LOST)) {
            c.sprouts[p.younger].flags |= SPX_SPROUT_LOST;
        }
    }
    *work += sprouts->count + c.comparisons / COMPARISONS_A_SEED;
    spx_free(c.starts);
    spx_free(c.entries);
    spx_free(c.undecided.items);
    return !c.failed;
}
