#include "ledger.h"

#include <stdio.h>
#include <string.h>

#include "base/endian.h"
#include "store/contents.h"

enum { PLACE_BITS = 24, OF_TILE = -1 };

typedef struct effect {
    int64_t place;
    int kind; /* of fact, or OF_TILE */
    char name[256];
    char *json;

    int32_t x, z;
    int blend;
    spx_tile_key coverage_key;
    uint32_t *coverage, *target;
} effect;

static const char *text_at(sqlite3_stmt *row, int column) {
    return (const char *)sqlite3_column_text(row, column);
}

static spx_tile_key key_at(sqlite3_stmt *row, int column) {
    if (sqlite3_column_type(row, column) == SQLITE_INTEGER) {
        return spx_tile_constant((uint32_t)sqlite3_column_int64(row, column));
    }
    const uint8_t *bytes = sqlite3_column_blob(row, column);
    return (spx_tile_key){spx_load_u64(bytes), spx_load_u64(bytes + 8)};
}

static uint32_t cell_of(const spx_tile *tile, int i) {
    return tile->cell_bytes == 2 ? ((const uint16_t *)tile->cells)[i]
                                 : ((const uint32_t *)tile->cells)[i];
}

/* Straight from the file, so that no cache can hide a lost tile. */
static uint32_t *cells_at(const rig *r, sqlite3_stmt *row, int column) {
    spx_tile_key key = key_at(row, column);
    const spx_tile *tile = NULL;
    if (!spx_tile_is_constant(key)) {
        sqlite3_stmt *body =
            rig_query(r, "SELECT cells FROM contents JOIN bodies ON id = body WHERE key = ?");
        sqlite3_bind_value(body, 1, sqlite3_column_value(row, column));
        expect(sqlite3_step(body) == SQLITE_ROW, "the log names a tile that is not stored");
        spx_buffer packed = {0};
        spx_problem problem = {0};
        spx_buffer_add(&packed, sqlite3_column_blob(body, 0),
                       (size_t)sqlite3_column_bytes(body, 0));
        expect(!spx_contents_unpack(&packed, key, &tile, &problem), "%s", problem.detail);
        spx_buffer_free(&packed);
        sqlite3_finalize(body);
    }
    uint32_t *cells = spx_alloc(SPX_TILE_CELLS, sizeof *cells);
    for (int i = 0; i < SPX_TILE_CELLS; i++) {
        cells[i] = tile ? cell_of(tile, i) : (uint32_t)key.low;
    }
    spx_release(tile);
    return cells;
}

static bool is_same_subject(const effect *a, const effect *b) {
    return a->kind == b->kind && a->x == b->x && a->z == b->z && strcmp(a->name, b->name) == 0;
}

/* The ledger's effect at this one's place and subject, which is added if need be. */
static effect *enter(ledger *l, const effect *wanted) {
    size_t at = 0;
    for (; at < l->effects.count && l->effects.items[at]->place <= wanted->place; at++) {
        effect *known = l->effects.items[at];
        if (known->place == wanted->place && is_same_subject(known, wanted)) {
            return known;
        }
    }
    effect *made = spx_alloc(1, sizeof *made);
    *made = *wanted;
    expect(SPX_RESERVE(&l->effects, 1), "no memory");
    for (size_t i = l->effects.count++; i > at; i--) {
        l->effects.items[i] = l->effects.items[i - 1];
    }
    return l->effects.items[at] = made;
}

static void copy_facts(ledger *l, sqlite3_stmt *row) {
    while (sqlite3_step(row) == SQLITE_ROW) {
        effect wanted = {.place = sqlite3_column_int64(row, 0),
                         .kind = spx_words_find(SPX_FACT_KINDS, text_at(row, 1))};
        snprintf(wanted.name, sizeof wanted.name, "%s", text_at(row, 2));
        effect *e = enter(l, &wanted);
        if (!e->json && text_at(row, 3)) {
            e->json = spx_duplicate(text_at(row, 3));
        }
    }
    sqlite3_finalize(row);
}

ledger ledger_open(const rig *r) {
    ledger l = {0};
    copy_facts(&l, rig_query(r, "SELECT 1 << 24, kind, name, json FROM facts"));
    return l;
}

void ledger_free(ledger *l) {
    for (size_t i = 0; i < l->effects.count; i++) {
        spx_free(l->effects.items[i]->json);
        spx_free(l->effects.items[i]->coverage);
        spx_free(l->effects.items[i]->target);
        spx_free(l->effects.items[i]);
    }
    spx_free((void *)l->effects.items);
}

/* A later piece of a stroke may only raise an effect's coverage. Its target is kept as first seen.
 */
static void raise_coverage(effect *e, uint32_t *coverage) {
    for (int i = 0; i < SPX_TILE_CELLS; i++) {
        expect(coverage[i] >= e->coverage[i], "a piece lowered its stroke's coverage");
    }
    spx_free(e->coverage);
    e->coverage = coverage;
}

void ledger_catch_up(ledger *l, const rig *r) {
    copy_facts(l, rig_query(r, "SELECT place, kind, name, json FROM fact_effects"));
    sqlite3_stmt *row =
        rig_query(r, "SELECT place, map, x, z, blend, coverage, target FROM tile_effects");
    while (sqlite3_step(row) == SQLITE_ROW) {
        effect wanted = {.place = sqlite3_column_int64(row, 0),
                         .kind = OF_TILE,
                         .x = sqlite3_column_int(row, 2),
                         .z = sqlite3_column_int(row, 3),
                         .blend = sqlite3_column_int(row, 4)};
        snprintf(wanted.name, sizeof wanted.name, "%s", text_at(row, 1));
        effect *e = enter(l, &wanted);
        if (!e->coverage) {
            e->coverage = cells_at(r, row, 5);
            e->target = cells_at(r, row, 6);
        } else if (!spx_digest_equal(e->coverage_key, key_at(row, 5))) {
            raise_coverage(e, cells_at(r, row, 5));
            l->merged_pieces++;
        }
        e->coverage_key = key_at(row, 5);
    }
    sqlite3_finalize(row);
}

/* The stored meaning of each blend. In 64 bits it also replaces a terrain cell's bits. */
static uint32_t blend(int how, int64_t cell, int64_t coverage, int64_t target) {
    const int64_t full = SPX_FULL;
    if (how == SPX_BLEND_TOWARDS) {
        int64_t way = (target - cell) * coverage;
        return (uint32_t)(cell + way / full + (way % full > 0) - (way % full < 0));
    }
    int64_t amount = (2 * target * coverage + full) / (2 * full);
    int64_t sum = how == SPX_BLEND_ADD ? cell + amount : cell - amount;
    return (uint32_t)(sum < 0 ? 0 : SPX_MIN(sum, full));
}

/* What one subject folds to. */
typedef struct fold {
    const char *json;
    uint32_t cells[SPX_TILE_CELLS];
} fold;

static void apply(const effect *e, fold *f) {
    f->json = e->json;
    for (int i = 0; e->coverage && i < SPX_TILE_CELLS; i++) {
        if (e->coverage[i]) {
            f->cells[i] = blend(e->blend, f->cells[i], e->coverage[i], e->target[i]);
        }
    }
}

/* Each returns whether the subject is there. */
static bool check_fact(const effect *e, const fold *f, const spx_view *view) {
    const char *json = spx_scene_fact_json(view->scene, (spx_fact_kind)e->kind, e->name);
    expect(json && f->json ? strcmp(json, f->json) == 0 : json == f->json,
           "revision %d: '%s' is %.200s, and folds to %.200s", (int)view->revision, e->name,
           json ? json : "absent", f->json ? f->json : "absent");
    return json != NULL;
}

static bool check_tile(const effect *e, const fold *f, const spx_view *view) {
    spx_tile_key key = spx_grid_get(spx_scene_map(view->scene, e->name), e->x, e->z).key;
    spx_problem problem = {0};
    const spx_tile *tile;
    expect(!spx_tile_get(view->tiles, key, spx_map_is_terrain(e->name) ? 4 : 2, &tile, &problem),
           "%s", problem.detail);
    for (int i = 0; i < SPX_TILE_CELLS; i++) {
        expect(cell_of(tile, i) == f->cells[i],
               "revision %d: cell %d of tile (%d, %d) of '%s' is %u, and folds to %u",
               (int)view->revision, i, e->x, e->z, e->name, cell_of(tile, i), f->cells[i]);
    }
    spx_release(tile);
    return !spx_tile_is(key, 0);
}

static bool count_tile(void *user, int32_t x, int32_t z, spx_slot slot) {
    (void)x, (void)z, (void)slot;
    ++*(size_t *)user;
    return true;
}

void assert_view_is_fold(const ledger *l, const bool *is_in_force, const spx_view *view) {
    bool *is_folded = spx_alloc(l->effects.count, sizeof *is_folded);
    size_t found = 0, held = view->scene->facts.count + view->scene->objects.count;
    for (size_t first = 0; first < l->effects.count; first++) {
        if (is_folded[first]) {
            continue;
        }
        const effect *subject = l->effects.items[first];
        fold f = {0};
        for (size_t i = first; i < l->effects.count; i++) {
            const effect *e = l->effects.items[i];
            bool is_its = is_same_subject(e, subject);
            is_folded[i] |= is_its;
            if (is_its && is_in_force[e->place >> PLACE_BITS]) {
                apply(e, &f);
            }
        }
        found += (subject->kind == OF_TILE ? check_tile : check_fact)(subject, &f, view);
    }
    spx_free(is_folded);
    for (size_t i = 0; i < view->scene->maps.count; i++) {
        spx_grid_visit(view->scene->maps.items[i].tiles, SPX_GRID_ALL, count_tile, &held);
    }
    expect(found == held, "revision %d has %zu facts and tiles, and the fold has %zu",
           (int)view->revision, held, found);
}
