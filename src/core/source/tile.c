#include "core/source/tile.h"

#include <stdio.h>
#include <string.h>

#include "core/base/base64.h"
#include "core/base/sha256.h"

enum {
    MOST_VARINT_BYTES = 5,
    MOST_BYTES = MOST_VARINT_BYTES * SPX_TILE_CELLS,
    MOST_LETTERS = SPX_BASE64_LETTERS(MOST_BYTES),
};

/* All arithmetic on cells wraps at their width. */
static uint32_t mask_of(size_t cell_bytes) {
    return cell_bytes == sizeof(uint16_t) ? UINT16_MAX : UINT32_MAX;
}

/* The plane through three neighbours: exact on flat ground, on ramps and along straight edges. */
static uint32_t predict(const uint32_t *cells, size_t i) {
    bool has_left = i % SPX_TILE_SIDE > 0, has_above = i >= SPX_TILE_SIDE;
    return (has_left ? cells[i - 1] : 0) + (has_above ? cells[i - SPX_TILE_SIDE] : 0) -
           (has_left && has_above ? cells[i - SPX_TILE_SIDE - 1] : 0);
}

static uint8_t *put_varint(uint8_t *at, uint32_t value) {
    for (; value >= 0x80; value >>= 7) {
        *at++ = (uint8_t)(value | 0x80);
    }
    *at++ = (uint8_t)value;
    return at;
}

static uint8_t *put_run(uint8_t *at, uint32_t length) {
    return length ? put_varint(put_varint(at, 0), length) : at;
}

void spx_source_tile_encode(const void *cells, size_t cell_bytes, spx_buffer *out) {
    uint32_t wide[SPX_TILE_CELLS] = {0}, mask = mask_of(cell_bytes), run = 0;
    uint8_t bytes[MOST_BYTES], *at = bytes;
    for (size_t i = 0; i < SPX_TILE_CELLS; i++) {
        memcpy(&wide[i], (const uint8_t *)cells + i * cell_bytes, cell_bytes);
        uint32_t miss = (wide[i] - predict(wide, i)) & mask;
        if (miss) {
            at = put_varint(put_run(at, run), miss > mask / 2 ? 2 * (mask - miss) + 1 : 2 * miss);
        }
        run = miss ? 0 : run + 1;
    }
    size_t size = (size_t)(put_run(at, run) - bytes);
    char *letters = (char *)spx_buffer_extend(out, SPX_BASE64_LETTERS(size));
    if (letters) {
        spx_base64_encode(bytes, size, letters);
    }
}

typedef struct cursor {
    const uint8_t *at, *end;
} cursor;

static bool take_varint(cursor *in, uint32_t most, uint32_t *out) {
    uint64_t value = 0;
    for (int i = 0; i < MOST_VARINT_BYTES && in->at < in->end; i++) {
        value |= (uint64_t)(*in->at & 0x7f) << 7 * i;
        if (*in->at++ < 0x80) {
            *out = (uint32_t)value;
            return value <= most;
        }
    }
    return false;
}

static bool unpack(cursor in, size_t cell_bytes, spx_source_cells *out) {
    uint32_t wide[SPX_TILE_CELLS], mask = mask_of(cell_bytes);
    for (uint32_t i = 0; i < SPX_TILE_CELLS;) {
        uint32_t code, count = 1;
        if (!take_varint(&in, mask, &code) ||
            (!code && (!take_varint(&in, SPX_TILE_CELLS - i, &count) || !count))) {
            return false;
        }
        if (i == 1 && count == SPX_TILE_CELLS - 1) { /* all one value, as most tiles are */
            for (; i < SPX_TILE_CELLS; i++) {
                wide[i] = wide[0];
            }
            break;
        }
        uint32_t miss = code & 1 ? mask - code / 2 : code / 2;
        for (; count > 0; count--, i++) {
            wide[i] = (predict(wide, i) + miss) & mask;
        }
    }
    if (cell_bytes == sizeof *wide) {
        memcpy(out, wide, sizeof wide);
    } else {
        for (size_t i = 0; i < SPX_TILE_CELLS; i++) {
            out->density[i] = (uint16_t)wide[i];
        }
    }
    return in.at == in.end;
}

bool spx_source_tile_decode(const char *text, size_t cell_bytes, spx_source_cells *out) {
    uint8_t bytes[MOST_LETTERS / 4 * 3];
    size_t length = strlen(text), size;
    return length <= MOST_LETTERS && spx_base64_decode(text, length, bytes, &size) &&
           unpack((cursor){bytes, bytes + size}, cell_bytes, out);
}

uint64_t spx_source_tile_check(int32_t x, int32_t z, const char *text, size_t length) {
    char place[32];
    snprintf(place, sizeof place, "%d,%d,", x, z);
    spx_sha256 sha = spx_sha256_start();
    spx_sha256_add(&sha, place, strlen(place));
    spx_sha256_add(&sha, text, length);
    spx_sha256_finish(&sha);
    return (uint64_t)sha.words[0] << 32 | sha.words[1];
}
