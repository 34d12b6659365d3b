#include "core/base/json_write.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"

static void add_quoted(spx_buffer *out, const char *text) {
    const unsigned char *at = (const unsigned char *)text;
    const unsigned char *end = at + strlen(text);
    const unsigned char *unwritten = at;
    spx_buffer_add_text(out, "\"");
    while (at < end) {
        size_t length = spx_utf8_length(at, (size_t)(end - at));
        if (length && *at >= ' ' && *at != '"' && *at != '\\' && *at != 0x7f) {
            at += length;
            continue;
        }
        spx_buffer_add(out, unwritten, (size_t)(at - unwritten));
        if (*at == '"' || *at == '\\') {
            spx_buffer_printf(out, "\\%c", *at);
        } else {
            spx_buffer_printf(out, "\\u%04x", length ? *at : 0xfffd);
        }
        unwritten = ++at;
    }
    spx_buffer_add(out, unwritten, (size_t)(end - unwritten));
    spx_buffer_add_text(out, "\"");
}

/* A comma is due after a value, and every value ends in a digit, quote, bracket, 'e' or 'l'. A
 * document may so follow a line break or a prefix such as "data: ". */
static void start_value(spx_buffer *out, const char *key) {
    if (out->size && !strchr("{[ \n", out->data[out->size - 1])) {
        spx_buffer_add_text(out, ",");
    }
    if (key) {
        add_quoted(out, key);
        spx_buffer_add_text(out, ":");
    }
}

void spx_put_raw(spx_buffer *out, const char *key, const char *json) {
    /* Space after a value would hide that a comma is due. */
    size_t length = strlen(json);
    while (length && strchr(" \t\r\n", json[length - 1])) {
        length--;
    }
    start_value(out, key);
    spx_buffer_add(out, json, length);
}

void spx_put_object(spx_buffer *out, const char *key) {
    spx_put_raw(out, key, "{");
}

void spx_end_object(spx_buffer *out) {
    spx_buffer_add_text(out, "}");
}

void spx_put_array(spx_buffer *out, const char *key) {
    spx_put_raw(out, key, "[");
}

void spx_end_array(spx_buffer *out) {
    spx_buffer_add_text(out, "]");
}

void spx_put_string(spx_buffer *out, const char *key, const char *text) {
    start_value(out, key);
    if (text) {
        add_quoted(out, text);
    } else {
        spx_buffer_add_text(out, "null");
    }
}

void spx_put_integer(spx_buffer *out, const char *key, int64_t value) {
    start_value(out, key);
    if (value < 0) {
        spx_buffer_add_text(out, "-");
    }
    spx_buffer_add_decimal(out, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

/* With the fewest digits, from `digits` up, that read back as the value. */
static void put_shortest(spx_buffer *out, const char *key, double value, int digits, bool single) {
    char text[32] = "null";
    for (; isfinite(value) && digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value + 0.0);
        double read = strtod(text, NULL);
        if (single ? (float)read == (float)value : read == value) {
            break;
        }
    }
    spx_put_raw(out, key, text);
}

void spx_put_number(spx_buffer *out, const char *key, double value) {
    put_shortest(out, key, value, 15, false);
}

void spx_put_float(spx_buffer *out, const char *key, float value) {
    put_shortest(out, key, value, 7, true);
}

void spx_put_bool(spx_buffer *out, const char *key, bool value) {
    spx_put_raw(out, key, value ? "true" : "false");
}

void spx_put_numbers(spx_buffer *out, const char *key, const double *values, size_t count) {
    spx_put_array(out, key);
    for (size_t i = 0; i < count; i++) {
        spx_put_number(out, NULL, values[i]);
    }
    spx_end_array(out);
}

void spx_put_point(spx_buffer *out, const char *key, spx_point point) {
    spx_put_numbers(out, key, (const double[]){point.x, point.z}, 2);
}

void spx_put_rect(spx_buffer *out, const char *key, spx_rect rect) {
    spx_put_numbers(out, key, (const double[]){rect.x0, rect.z0, rect.x1, rect.z1}, 4);
}

void spx_put_rect_or_null(spx_buffer *out, const char *key, spx_rect rect) {
    if (spx_rect_is_empty(rect)) {
        spx_put_raw(out, key, "null");
    } else {
        spx_put_rect(out, key, rect);
    }
}

void spx_put_members(spx_buffer *out, const char *object) {
    size_t length = strlen(object);
    if (length > 2) {
        start_value(out, NULL);
        spx_buffer_add(out, object + 1, length - 2);
    }
}
