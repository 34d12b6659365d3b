/* A real service on a folder of its own, with one scene, and a second look into that scene's file.
 */
#ifndef SPX_TESTS_SERVICE_RIG_H
#define SPX_TESTS_SERVICE_RIG_H

#include <sqlite3.h>

#include "../harness.h"
#include "server/service/service.h"

typedef struct rig {
    char folder[256];
    spx_service_def def;
    spx_service *service;
    spx_level *level;
    sqlite3 *file; /* read-only */
} rig;

/* The scene is 64 m across, of the biome "heath". The library also has "scrub". */
void rig_open(rig *r, int64_t undo_depth, size_t cache_bytes);
void rig_restart(rig *r);
void rig_close(rig *r);

/* An order that asks for nothing, to be filled in. */
spx_order rig_order(const char *author);

/* Submits it, and gives its problem, which is zeroed if there was none. */
spx_problem rig_submit(const rig *r, spx_order order);

/* Paints, and fails the test if that is refused. */
void rig_paint(const rig *r, const char *author, const char *body);

/* The caller releases it. */
const spx_view *rig_view(const rig *r);
uint64_t rig_revision(const rig *r);

/* The caller finalizes it. */
sqlite3_stmt *rig_query(const rig *r, const char *sql);
int64_t rig_count(const rig *r, const char *sql);

/* Of every cell of every map, each read through the view. */
spx_digest view_digest(const spx_view *view);

/* Fails unless the file holds the cells that its rows name, and no others. Hold no old view. */
void assert_contents_exact(const rig *r);

#endif
