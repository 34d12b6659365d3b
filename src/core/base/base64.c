#include "core/base/base64.h"

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

void spx_base64_encode(const uint8_t *bytes, size_t size, char *out) {
    for (size_t at = 0; at < size; at += 3) {
        uint32_t group = 0;
        for (size_t i = at; i < at + 3; i++) {
            group = group << 8 | (i < size ? bytes[i] : 0);
        }
        for (size_t i = 0; i < 4; i++) {
            *out++ = (char)(at + i <= size ? alphabet[group >> (18 - 6 * i) & 63] : '=');
        }
    }
}

bool spx_base64_decode(const char *text, size_t length, uint8_t *out, size_t *out_size) {
    uint8_t places[UINT8_MAX + 1] = {0}; /* in the alphabet, from 1 */
    for (uint8_t i = 0; i < 64; i++) {
        places[(uint8_t)alphabet[i]] = i + 1;
    }
    uint32_t held = 0; /* its low `bits` are not yet written */
    size_t bits = 0, padding = 0, size = 0;
    for (size_t i = 0; i < length; i++) {
        uint8_t letter = (uint8_t)text[i];
        if (places[letter] && !padding) {
            held = held << 6 | (places[letter] - 1u);
            bits += 6;
            if (bits >= 8) {
                bits -= 8;
                out[size++] = (uint8_t)(held >> bits);
            }
        } else if (letter == '=') {
            padding++;
        } else if (letter != ' ' && (letter < '\t' || letter > '\r')) {
            return false;
        }
    }
    *out_size = size;
    return padding <= 2 && bits == 2 * padding && (held & ((1u << bits) - 1)) == 0;
}
