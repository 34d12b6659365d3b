/* What tests of maps share: a tile store in memory, and JSON that is easy to write in C. */
#ifndef SPX_TESTS_FIELD_SUPPORT_H
#define SPX_TESTS_FIELD_SUPPORT_H

#include "../harness.h"
#include "core/base/json_read.h"
#include "core/maps/tile.h"

/* Keeps every tile until the test ends. */
extern const spx_tile_store memory_tiles;

/* Parses JSON that may have ' in place of ". The caller frees it. */
spx_json quoted_json(spx_problem *problem, const char *format, ...) SPX_PRINTF(2);
spx_json quoted_json_from(spx_problem *problem, const char *format, va_list args) SPX_VPRINTF(2);

#endif
