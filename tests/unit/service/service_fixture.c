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

static void start(service_fixture *r) {
    spx_problem problem = {0};
    assert_ok(spx_service_open(&r->def, &r->service, &problem), &problem);
    spx_edit_request edit_request = fixture_request("");
    edit_request.edit = create;
    spx_outcome outcome;
    spx_open_scene *existing;
    assert_ok(spx_service_create(r->service, "s", "", &edit_request, &outcome, &existing, &problem),
              &problem);
    spx_outcome_free(&outcome);
    spx_release(existing);
    assert_ok(spx_service_open_scene(r->service, "s", &r->open_scene, &problem), &problem);
    char path[512];
    snprintf(path, sizeof path, "%s/scenes/scene-s.db", r->folder);
    ck_assert_int_eq(sqlite3_open_v2(path, &r->file, SQLITE_OPEN_READONLY, NULL), SQLITE_OK);
}

static void stop(service_fixture *r) {
    ck_assert_int_eq(sqlite3_close(r->file), SQLITE_OK);
    spx_release(r->open_scene);
    spx_service_close(r->service);
}

void fixture_open(service_fixture *r, int64_t undo_depth, size_t cache_bytes) {
    const char *temporary = getenv("TMPDIR");
    *r = (service_fixture){.def = {r->folder, NULL, biomes, 2, cache_bytes, undo_depth, 1}};
    snprintf(r->folder, sizeof r->folder, "%s/spinifex-XXXXXX", temporary ? temporary : "/tmp");
    ck_assert_ptr_nonnull(mkdtemp(r->folder));
    start(r);
}

void fixture_restart(service_fixture *r) {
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

void fixture_close(service_fixture *r) {
    stop(r);
    remove_folder(r->folder);
}

spx_edit_request fixture_request(const char *author) {
    return (spx_edit_request){.kind = "test", .author = author, .if_revision = -1};
}

spx_problem fixture_submit(const service_fixture *r, spx_edit_request edit_request) {
    spx_problem problem = {0};
    spx_outcome outcome;
    spx_queue_submit(r->open_scene, &edit_request, &outcome, &problem);
    spx_outcome_free(&outcome);
    return problem;
}

void fixture_paint(const service_fixture *r, const char *author, const char *body) {
    spx_edit_request edit_request = fixture_request(author);
    edit_request.edit = paint;
    edit_request.user = (void *)&body;
    spx_problem problem = fixture_submit(r, edit_request);
    expect(!problem.code, "%s", problem.detail);
}

const spx_snapshot *fixture_snapshot(const service_fixture *r) {
    spx_problem problem = {0};
    const spx_snapshot *snapshot;
    expect(!spx_open_scene_snapshot(r->open_scene, &snapshot, &problem), "%s", problem.detail);
    return snapshot;
}

uint64_t fixture_revision(const service_fixture *r) {
    return spx_open_scene_now(r->open_scene).revision;
}

sqlite3_stmt *fixture_query(const service_fixture *r, const char *sql) {
    sqlite3_stmt *row;
    expect(sqlite3_prepare_v2(r->file, sql, -1, &row, NULL) == SQLITE_OK, "%s",
           sqlite3_errmsg(r->file));
    return row;
}

int64_t fixture_count(const service_fixture *r, const char *sql) {
    sqlite3_stmt *row = fixture_query(r, sql);
    expect(sqlite3_step(row) == SQLITE_ROW, "%s", sqlite3_errmsg(r->file));
    int64_t count = sqlite3_column_int64(row, 0);
    sqlite3_finalize(row);
    return count;
}

typedef struct digesting {
    const spx_snapshot *snapshot;
    size_t cell_bytes;
    spx_digest digest;
} digesting;

static bool digest_tile(void *user, int32_t x, int32_t z, spx_slot slot) {
    (void)x, (void)z;
    digesting *d = user;
    spx_problem problem = {0};
    const spx_tile *tile;
    expect(!spx_tile_get(d->snapshot->world.tiles, slot.key, d->cell_bytes, &tile, &problem), "%s",
           problem.detail);
    spx_digest_add(&d->digest, spx_digest_bytes(tile->cells, d->cell_bytes * SPX_TILE_CELLS));
    spx_release(tile);
    return true;
}

spx_digest snapshot_digest(const spx_snapshot *snapshot) {
    spx_digest all = {0}; /* of the maps in any order */
    for (size_t i = 0; i < snapshot->world.scene->maps.count; i++) {
        const spx_map *map = &snapshot->world.scene->maps.items[i];
        digesting d = {.snapshot = snapshot};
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

void assert_contents_exact(const service_fixture *r) {
    spx_edit_request edit_request = fixture_request("");
    edit_request.edit = change_nothing;
    spx_open_scene_expire_pins(r->open_scene, HUGE_VAL);
    ck_assert_int_eq(fixture_submit(r, edit_request).code,
                     SPX_OK); /* each turn starts by sweeping */
    ck_assert_int_eq(fixture_count(r, "SELECT count(*) FROM (" NAMED " EXCEPT " STORED ")"), 0);
    ck_assert_int_eq(fixture_count(r, "SELECT count(*) FROM bodies"),
                     fixture_count(r, "SELECT count(*) FROM (" NAMED ")"));
}
