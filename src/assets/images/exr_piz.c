#include "assets/images/exr_piz.h"

#include "core/base/endian.h"
#include "core/base/exact.h"

enum {
    SYMBOLS = (1 << 16) + 1, /* the last stands for a run */
    LONGEST_CODE = 58,       /* a length past this is a run of symbols that have no code */
    LONG_RUN = 63,           /* eight more bits give its length */
    LOOKUP_BITS = 14,
    MOST_SHARING = 1024,
    CODE_HEADER_BYTES = 24, /* its size, its first and last symbols, and three more words */
};

typedef struct bit_reader {
    const uint8_t *data;
    size_t at, end; /* in bits; `at` passes `end` if too many are taken */
} bit_reader;

static uint32_t take_bits(bit_reader *bits, int count) {
    uint32_t value = 0;
    for (; count > 0; count--, bits->at++) {
        value = value << 1 |
                (bits->at < bits->end && bits->data[bits->at / 8] >> (7 - bits->at % 8) & 1);
    }
    return value;
}

/* Counts the codes of each length. False if the table is damaged. */
static bool count_codes(const uint8_t *code, size_t size,
                        uint64_t counts[static LONGEST_CODE + 1]) {
    if (size < CODE_HEADER_BYTES) {
        return false;
    }
    uint32_t stated = spx_load_u32(code), symbol = spx_load_u32(code + 4);
    uint32_t last = spx_load_u32(code + 8);
    uint64_t whole = (uint64_t)stated + sizeof stated;
    if (whole < CODE_HEADER_BYTES || whole > size || last >= SYMBOLS) {
        return false;
    }
    bit_reader bits = {code + CODE_HEADER_BYTES, .end = 8 * (size_t)(whole - CODE_HEADER_BYTES)};
    while (symbol <= last && bits.at <= bits.end) {
        uint32_t length = take_bits(&bits, 6);
        if (length <= LONGEST_CODE) {
            counts[length]++;
            symbol++;
        } else {
            symbol += length - LONGEST_CODE + 1 + (length == LONG_RUN ? take_bits(&bits, 8) : 0);
        }
    }
    return symbol == last + 1 && bits.at <= bits.end;
}

bool spx_piz_is_sound(const uint8_t *chunk, size_t size) {
    if (size < 4) {
        return false;
    }
    /* First comes a bitmap, after the numbers of its first and last bytes. */
    size_t first = spx_load_u16(chunk), last = spx_load_u16(chunk + 2);
    size_t code_at = 4 + (first <= last ? last - first + 1 : 0);
    uint64_t counts[LONGEST_CODE + 1] = {0};
    if (code_at > size || !count_codes(chunk + code_at, size - code_at, counts)) {
        return false;
    }
    /* Codes are numbered from the longest, so the most share 14 bits that are all 0. */
    uint64_t sharing = 0, start = 0;
    for (int length = LONGEST_CODE; length > LOOKUP_BITS; length--) {
        uint64_t end = UINT64_C(1) << (length - LOOKUP_BITS);
        sharing += start < end ? SPX_MIN(counts[length], end - start) : 0;
        start = (start + counts[length]) / 2;
    }
    return sharing <= MOST_SHARING;
}
