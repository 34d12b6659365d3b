#include "core/ecology/field_table.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *member_at(void *owner, size_t offset) {
    return (char *)owner + offset;
}

static const char *read_text(const spx_field *field, spx_json json, spx_arena *arena) {
    const char *text = spx_json_string(json, (size_t)field->max, field->default_text);
    const char *copy = text ? spx_arena_copy(arena, text, strlen(text)) : NULL;
    if (text && !copy) {
        spx_no_memory(json.problem);
    }
    return copy;
}

static uint32_t read_color(spx_json json, uint32_t fallback) {
    const char *text = spx_json_string(json, SIZE_MAX, NULL);
    if (!text) {
        return fallback;
    }
    if (text[0] != '#' || strspn(text + 1, "0123456789abcdefABCDEF") != 6 || text[7]) {
        spx_json_fail(json, SPX_ERR_INVALID_VALUE,
                      "'%.32s' is not a colour. Write it like \"#b3683f\".", text);
        return fallback;
    }
    return (uint32_t)strtoul(text + 1, NULL, 16);
}

static void read_range(const spx_field *field, spx_json json, double fallback, void *out) {
    spx_band range = json.node ? spx_band_read(json, (spx_band){field->min, field->max, 0})
                               : (spx_band){fallback, fallback, 0};
    if (field->type == SPX_FIELD_RANGE) {
        *(double *)member_at(out, field->offset) = range.min;
        *(double *)member_at(out, field->second_offset) = range.max;
        return;
    }
    SPX_JSON_EACH (end, &json) {
        spx_json_integer(end, (int64_t)field->min, (int64_t)field->max, 0);
    }
    *(int *)member_at(out, field->offset) = (int)range.min;
    *(int *)member_at(out, field->second_offset) = (int)range.max;
}

static void read_names(const spx_field *field, spx_json json, spx_arena *arena, void *out) {
    size_t count = spx_json_array(json, 0, (size_t)field->max);
    spx_name *names = spx_arena_alloc(arena, count, sizeof *names);
    if (!names) {
        spx_no_memory(json.problem);
        return;
    }
    SPX_JSON_EACH (item, &json) {
        names[item.index] = spx_json_name(item);
    }
    *(spx_name **)member_at(out, field->offset) = names;
    *(size_t *)member_at(out, field->second_offset) = count;
}

/* Refuses a value that is past the field's limit, and returns the most that it may be. */
static double check_limit(const spx_field *field, spx_json json, const void *so_far) {
    if (!field->limit && !field->limit_from) {
        return field->max;
    }
    spx_limit limit = field->limit_from ? field->limit_from(so_far) : *field->limit;
    spx_json_within(json, limit);
    return spx_limit_value(limit);
}

static void read_field(const spx_field *field, spx_json json, spx_arena *arena, void *out) {
    void *member = member_at(out, field->offset);
    double max = check_limit(field, json, out);
    double fallback = field->default_from ? field->default_from(out) : field->default_value;
    switch (field->type) {
    case SPX_FIELD_NUMBER:
        *(double *)member = spx_json_number(json, field->min, max, fallback);
        break;
    case SPX_FIELD_POSITIVE:
        *(double *)member = spx_json_positive(json, max, fallback);
        break;
    case SPX_FIELD_INTEGER:
        *(int *)member =
            (int)spx_json_integer(json, (int64_t)field->min, (int64_t)max, (int64_t)fallback);
        break;
    case SPX_FIELD_BOOL:
        *(bool *)member = spx_json_bool(json, fallback != 0);
        break;
    case SPX_FIELD_TEXT:
        *(const char **)member = read_text(field, json, arena);
        break;
    case SPX_FIELD_NAME:
        *(spx_name *)member = spx_json_name(json);
        break;
    case SPX_FIELD_COLOR:
        *(uint32_t *)member = read_color(json, (uint32_t)fallback);
        break;
    case SPX_FIELD_CHOICE:
        *(int *)member = spx_json_choice(json, field->words, (int)fallback);
        break;
    case SPX_FIELD_RANGE:
    case SPX_FIELD_INTEGER_RANGE:
        read_range(field, json, fallback, out);
        break;
    case SPX_FIELD_BAND:
        *(spx_band *)member = spx_band_read(json, *field->whole);
        break;
    case SPX_FIELD_NAMES:
        read_names(field, json, arena, out);
        break;
    case SPX_FIELD_OBJECT:
        spx_field_table_read(field->table, json, arena, out);
        break;
    case SPX_FIELD_LIST:
        spx_json_array(json, 0, (size_t)max);
        break;
    }
    if (field->finish) {
        field->finish(json, out);
    }
}

static void refuse_other_fields(const spx_field_table *table, spx_json json) {
    char names[1024] = "";
    size_t used = 0;
    for (size_t i = 0; i < table->count; i++) {
        used += (size_t)snprintf(names + used, sizeof names - used, "%s%s", i ? " " : "",
                                 table->fields[i].name);
        assert(used < sizeof names);
    }
    spx_json_object(json, names);
}

spx_err spx_field_table_read(const spx_field_table *table, spx_json json, spx_arena *arena,
                             void *out) {
    refuse_other_fields(table, json);
    for (size_t i = 0; i < table->count; i++) {
        const spx_field *field = &table->fields[i];
        read_field(field, (field->is_required ? spx_json_need : spx_json_at)(&json, field->name),
                   arena, out);
    }
    return spx_json_status(json);
}
