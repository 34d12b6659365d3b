/* A real service on a folder of its own, with one scene, and a second look into that scene's file.
 */
#ifndef SPX_TESTS_SERVICE_FIXTURE_H
#define SPX_TESTS_SERVICE_FIXTURE_H

#include <sqlite3.h>

#include "../harness.h"
#include "server/service/service.h"

typedef struct service_fixture {
    char folder[256];
    spx_service_def def;
    spx_service *service;
    spx_open_scene *open_scene;
    sqlite3 *file; /* read-only */
} service_fixture;

/* The scene is 64 m across, of the biome "heath". The library also has "scrub". */
void fixture_open(service_fixture *r, int64_t undo_depth, size_t cache_bytes);
void fixture_restart(service_fixture *r);
void fixture_close(service_fixture *r);

/* A request that asks for nothing, to be filled in. */
spx_edit_request fixture_request(const char *author);

/* Submits it, and gives its problem, which is zeroed if there was none. */
spx_problem fixture_submit(const service_fixture *r, spx_edit_request edit_request);

/* Paints, and fails the test if that is refused. */
void fixture_paint(const service_fixture *r, const char *author, const char *body);

/* The caller releases it. */
const spx_snapshot *fixture_snapshot(const service_fixture *r);
uint64_t fixture_revision(const service_fixture *r);

/* The caller finalizes it. */
sqlite3_stmt *fixture_query(const service_fixture *r, const char *sql);
int64_t fixture_count(const service_fixture *r, const char *sql);

/* Of every cell of every map, each read through the snapshot. */
spx_digest snapshot_digest(const spx_snapshot *snapshot);

/* Fails unless the file holds the cells that its rows name, and no others. Hold no old snapshot. */
void assert_contents_exact(const service_fixture *r);

#endif
