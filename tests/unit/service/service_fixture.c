#include "service_fixture.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/scene/paint.h"
#include "core/scene/settings.h"

#define BIOME(species)                                                                           \
    "{\"title\":\"Test\",\"species\":[{\"id\":\"bush\",\"stratum\":\"shrub\",\"per_hectare\":"   \
    "900},{\"id\":\"" species "\",\"stratum\":\"debris\",\"per_hectare\":300},{\"id\":\"blade\"" \
    ",\"stratum\":\"grass\",\"per_hectare\":2000}]}"

static const unsigned char heath[] = BIOME("twig"), scrub[] = BIOME("stone");
static const spx_embedded biomes[] = {
    {"heath", heath, sizeof heath - 1}, {"scrub", scrub, sizeof scrub - 1}, {0}};

static spx_err edit_with_json(spx_edit *edit, const char *text,
                              spx_err (*apply)(spx_edit *, spx_json)) {
    spx_json body;
    if (!spx_json_parse(text, strlen(text), &body, edit->problem)) {
        apply(edit, body);
    }
    spx_json_free(&body);
    return edit->problem->code;
}

static spx_err create(void *user, spx_edit *edit, uint64_t revision) {
    (void)user, (void)revision;
    return edit_with_json(edit, "{\"biome\":\"heath\",\"rect\":[-32,-32,32,32]}", spx_edit_create);
}

static spx_err paint(void *user, spx_edit *edit, uint64_t revision) {
    (void)revision;
    return edit_with_json(edit, *(const char **)user, spx_edit_paint);
}

static void start(rig *r) {
    spx_problem problem = {0};
    assert_ok(spx_service_open(&r->def, &r->service, &problem), &problem);
    spx_order order = rig_order("");
    order.edit = create;
    spx_outcome outcome;
    spx_level *existing;
    assert_ok(spx_service_create(r->service, "s", "", &order, &outcome, &existing, &problem),
              &problem);
    spx_outcome_free(&outcome);
    spx_release(existing);
    assert_ok(spx_service_level(r->service, "s", &r->level, &problem), &problem);
    char path[512];
    snprintf(path, sizeof path, "%s/scenes/scene-s.db", r->folder);
    ck_assert_int_eq(sqlite3_open_v2(path, &r->file, SQLITE_OPEN_READONLY, NULL), SQLITE_OK);
}

static void stop(rig *r) {
    ck_assert_int_eq(sqlite3_close(r->file), SQLITE_OK);
    spx_release(r->level);
    spx_service_close(r->service);
}

void rig_open(rig *r, int64_t undo_depth, size_t cache_bytes) {
    const char *temporary = getenv("TMPDIR");
    *r = (rig){.def = {r->folder, NULL, biomes, 2, cache_bytes, undo_depth, 1}};
    snprintf(r->folder, sizeof r->folder, "%s/spinifex-XXXXXX", temporary ? temporary : "/tmp");
    ck_assert_ptr_nonnull(mkdtemp(r->folder));
    start(r);
}

void rig_restart(rig *r) {
    stop(r);
    start(r);
}

static void remove_folder(const char *path) {
    DIR *listing = opendir(path);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        char inner[1024];
        snprintf(inner, sizeof inner, "%.500s/%.255s", path, entry->d_name);
        if (entry->d_name[0] != '.' && unlink(inner) != 0) {
            remove_folder(inner);
        }
    }
    if (listing) {
        closedir(listing);
    }
    rmdir(path);
}

void rig_close(rig *r) {
    stop(r);
    remove_folder(r->folder);
}

spx_order rig_order(const char *author) {
    return (spx_order){.kind = "test", .author = author, .if_revision = -1};
}

spx_problem rig_submit(const rig *r, spx_order order) {
    spx_problem problem = {0};
    spx_outcome outcome;
    spx_queue_submit(r->level, &order, &outcome, &problem);
    spx_outcome_free(&outcome);
    return problem;
}

void rig_paint(const rig *r, const char *author, const char *body) {
    spx_order order = rig_order(author);
    order.edit = paint;
    order.user = (void *)&body;
    spx_problem problem = rig_submit(r, order);
    expect(!problem.code, "%s", problem.detail);
}

const spx_view *rig_view(const rig *r) {
    spx_problem problem = {0};
    const spx_view *view;
    expect(!spx_level_view(r->level, &view, &problem), "%s", problem.detail);
    return view;
}

uint64_t rig_revision(const rig *r) {
    return spx_level_now(r->level).revision;
}

sqlite3_stmt *rig_query(const rig *r, const char *sql) {
    sqlite3_stmt *row;
    expect(sqlite3_prepare_v2(r->file, sql, -1, &row, NULL) == SQLITE_OK, "%s",
           sqlite3_errmsg(r->file));
    return row;
}

int64_t rig_count(const rig *r, const char *sql) {
    sqlite3_stmt *row = rig_query(r, sql);
    expect(sqlite3_step(row) == SQLITE_ROW, "%s", sqlite3_errmsg(r->file));
    int64_t count = sqlite3_column_int64(row, 0);
    sqlite3_finalize(row);
    return count;
}

typedef struct digesting {
    const spx_view *view;
    size_t cell_bytes;
    spx_digest digest;
} digesting;

static bool digest_tile(void *user, int32_t x, int32_t z, spx_slot slot) {
    (void)x, (void)z;
    digesting *d = user;
    spx_problem problem = {0};
    const spx_tile *tile;
    expect(!spx_tile_get(d->view->tiles, slot.key, d->cell_bytes, &tile, &problem), "%s",
           problem.detail);
    spx_digest_add(&d->digest, spx_digest_bytes(tile->cells, d->cell_bytes * SPX_TILE_CELLS));
    spx_release(tile);
    return true;
}

spx_digest view_digest(const spx_view *view) {
    spx_digest all = {0}; /* of the maps in any order */
    for (size_t i = 0; i < view->scene->maps.count; i++) {
        const spx_map *map = &view->scene->maps.items[i];
        digesting d = {.view = view};
        spx_digest_add_text(&d.digest, map->name.text);
        d.cell_bytes = spx_map_is_terrain(map->name.text) ? sizeof(float) : sizeof(uint16_t);
        spx_grid_visit(map->tiles, SPX_GRID_ALL, digest_tile, &d);
        all = (spx_digest){all.low ^ d.digest.low, all.high ^ d.digest.high};
    }
    return all;
}

#define NAMED                                                                        \
    "SELECT key FROM (SELECT tile AS key FROM tiles"                                 \
    " UNION SELECT coverage FROM tile_effects UNION SELECT target FROM tile_effects" \
    " UNION SELECT prior FROM tile_effects) WHERE typeof(key) = 'blob'"
#define STORED "SELECT key FROM contents JOIN bodies ON id = body"

static spx_err change_nothing(void *user, spx_edit *edit, uint64_t revision) {
    (void)user, (void)edit, (void)revision;
    return SPX_OK;
}

void assert_contents_exact(const rig *r) {
    spx_order order = rig_order("");
    order.edit = change_nothing;
    spx_level_expire_pins(r->level, HUGE_VAL);
    ck_assert_int_eq(rig_submit(r, order).code, SPX_OK); /* each turn starts by sweeping */
    ck_assert_int_eq(rig_count(r, "SELECT count(*) FROM (" NAMED " EXCEPT " STORED ")"), 0);
    ck_assert_int_eq(rig_count(r, "SELECT count(*) FROM bodies"),
                     rig_count(r, "SELECT count(*) FROM (" NAMED ")"));
}
