/* JSON written straight into a buffer, with numbers that read back to the same double (cJSON's
 * printer loses their last digit).
 *
 * Each function writes one value, after a comma if one is due. `key` names it within an object,
 * and is NULL within an array or at the root. Memory failures stay in the buffer. */
#ifndef SPX_BASE_JSON_WRITE_H
#define SPX_BASE_JSON_WRITE_H

#include <stdbool.h>
#include <stdint.h>

#include "core/base/buffer.h"
#include "core/base/geometry.h"

void spx_put_object(spx_buffer *out, const char *key);
void spx_end_object(spx_buffer *out);
void spx_put_array(spx_buffer *out, const char *key);
void spx_end_array(spx_buffer *out);

/* NULL text writes null. Bytes that are not UTF-8 become U+FFFD. */
void spx_put_string(spx_buffer *out, const char *key, const char *text);
void spx_put_integer(spx_buffer *out, const char *key, int64_t value);
void spx_put_number(spx_buffer *out, const char *key, double value); /* null unless finite */
void spx_put_float(spx_buffer *out, const char *key, float value);   /* with a float's digits */
void spx_put_bool(spx_buffer *out, const char *key, bool value);
void spx_put_numbers(spx_buffer *out, const char *key, const double *values, size_t count);
void spx_put_point(spx_buffer *out, const char *key, spx_point point);
void spx_put_rect(spx_buffer *out, const char *key, spx_rect rect);

void spx_put_rect_or_null(spx_buffer *out, const char *key, spx_rect rect); /* null if empty */

/* The members of `object`, which is compact JSON, into the object that is open. */
void spx_put_members(spx_buffer *out, const char *object);

/* `json` is already JSON. */
void spx_put_raw(spx_buffer *out, const char *key, const char *json);

#endif
