#include "server/store/tile_contents.h"

#include <string.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "server/store/sql.h"

/* A body is one zstd frame. In it each cell is its difference from the one before, and the first
 * bytes of all cells come first, then the second: smooth paint then packs several times smaller. */

enum { MAX_TILE_BYTES = SPX_TILE_CELLS * sizeof(float), ZSTD_LEVEL = 1 };

static void shuffle(const spx_tile *tile, uint8_t *out) {
    uint32_t last = 0;
    for (size_t i = 0; i < SPX_TILE_CELLS; i++) {
        uint32_t cell = tile->cell_bytes == 2 ? ((const uint16_t *)tile->cells)[i]
                                              : ((const uint32_t *)tile->cells)[i];
        for (size_t byte = 0; byte < tile->cell_bytes; byte++) {
            out[byte * SPX_TILE_CELLS + i] = (uint8_t)((cell - last) >> 8 * byte);
        }
        last = cell;
    }
}

static void unshuffle(const uint8_t *in, spx_tile *tile) {
    uint32_t cell = 0;
    for (size_t i = 0; i < SPX_TILE_CELLS; i++) {
        for (size_t byte = 0; byte < tile->cell_bytes; byte++) {
            cell += (uint32_t)in[byte * SPX_TILE_CELLS + i] << 8 * byte;
        }
        for (size_t byte = 0; byte < tile->cell_bytes; byte++) {
            tile->cells[i * tile->cell_bytes + byte] = (uint8_t)(cell >> 8 * byte);
        }
    }
}

spx_err spx_contents_get(spx_db *db, spx_tile_key key, spx_buffer *out, spx_problem *problem) {
    spx_query query = spx_sql_query(
        db, problem, "SELECT cells FROM contents JOIN bodies ON id = body WHERE key = ?",
        SQL_VALUES(SQL_KEY(key)));
    if (spx_query_next(&query)) {
        const void *cells = sqlite3_column_blob(query.row, 0);
        spx_buffer_add(out, cells, cells ? (size_t)sqlite3_column_bytes(query.row, 0) : 0);
    } else {
        spx_db_damaged(db, "a tile is missing", problem);
    }
    SPX_TRY(spx_query_end(&query));
    return out->failed ? spx_no_memory(problem) : SPX_OK;
}

spx_err spx_contents_unpack(const spx_buffer *packed, spx_tile_key key, const spx_tile **out,
                            spx_problem *problem) {
    uint8_t shuffled[MAX_TILE_BYTES];
    size_t size = ZSTD_decompress(shuffled, sizeof shuffled, packed->data, packed->size);
    if (ZSTD_getErrorCode(size) == ZSTD_error_memory_allocation) {
        return spx_no_memory(problem);
    }
    if (size == MAX_TILE_BYTES || size == MAX_TILE_BYTES / 2) {
        spx_tile *tile = spx_tile_new(size / SPX_TILE_CELLS);
        if (!tile) {
            return spx_no_memory(problem);
        }
        unshuffle(shuffled, tile);
        if (spx_digest_equal(key, spx_tile_key_of(tile->cells, tile->cell_bytes))) {
            *out = tile;
            return SPX_OK;
        }
        spx_release(tile);
    }
    return SPX_FAIL(problem, DAMAGED,
                    "A tile in the scene's file is damaged. Restore the file from a backup.");
}

spx_err spx_contents_put(spx_db *db, spx_tile_key key, const spx_tile *tile, spx_problem *problem) {
    spx_query query = spx_sql_query(db, problem, "SELECT 1 FROM contents WHERE key = ?",
                                    SQL_VALUES(SQL_KEY(key)));
    bool is_stored = spx_query_next(&query);
    if (spx_query_end(&query) || is_stored) {
        return problem->code;
    }
    uint8_t shuffled[MAX_TILE_BYTES], packed[ZSTD_COMPRESSBOUND(MAX_TILE_BYTES)];
    shuffle(tile, shuffled);
    size_t size = ZSTD_compress(packed, sizeof packed, shuffled, tile->cell_bytes * SPX_TILE_CELLS,
                                ZSTD_LEVEL);
    if (ZSTD_isError(size)) {
        return spx_no_memory(problem);
    }
    spx_sql_run(db, problem, "INSERT INTO bodies (cells) VALUES (?)",
                SQL_VALUES(SQL_BLOB(packed, size)));
    return spx_sql_run(db, problem, "INSERT INTO contents VALUES (?, last_insert_rowid(), 0, 0)",
                       SQL_VALUES(SQL_KEY(key)));
}

spx_err spx_contents_sweep(spx_db *db, uint64_t oldest_revision, spx_problem *problem) {
    /* A share at a time, so that no one edit pays for a large import's leavings. */
    return spx_sql_run(db, problem,
                       "DELETE FROM contents WHERE key IN"
                       " (SELECT key FROM contents WHERE uses = 0 AND freed <= ? LIMIT 1024)",
                       SQL_VALUES(SQL_INT(oldest_revision)));
}
