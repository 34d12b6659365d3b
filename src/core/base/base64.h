/* Base64 with padding, as in RFC 4648, section 4. */
#ifndef SPX_BASE_BASE64_H
#define SPX_BASE_BASE64_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SPX_BASE64_LETTERS(bytes) (((bytes) + 2) / 3 * 4)

/* Writes SPX_BASE64_LETTERS(size), and no NUL. */
void spx_base64_encode(const uint8_t *bytes, size_t size, char *out);

/* `out` has room for three bytes of every four letters. White space is passed over. False if the
 * rest is not what spx_base64_encode writes. */
bool spx_base64_decode(const char *text, size_t length, uint8_t *out, size_t *out_size);

#endif
