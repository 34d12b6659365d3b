#include "core/base/sse.h"

#include "core/base/exact.h"

/* If the line starts with `field`, moves past it and the one space that may follow. */
static bool take_field(const char *field, const char **line, size_t *length) {
    size_t skipped = strlen(field);
    if (*length < skipped || memcmp(*line, field, skipped) != 0) {
        return false;
    }
    skipped += *length > skipped && (*line)[skipped] == ' ';
    *line += skipped;
    *length -= skipped;
    return true;
}

bool spx_sse_read_line(spx_sse_reader *reader, const char *line, size_t length) {
    if (reader->is_whole) {
        spx_buffer_free(&reader->data);
    }
    length -= length && line[length - 1] == '\r';
    reader->is_whole = length == 0 && !reader->data.failed;
    if (take_field("data:", &line, &length)) {
        spx_buffer_add_text(&reader->data, reader->data.size ? "\n" : "");
        spx_buffer_add(&reader->data, line, length);
    } else if (take_field("id:", &line, &length)) {
        length = SPX_MIN(length, sizeof reader->id - 1);
        memcpy(reader->id, line, length);
        reader->id[length] = '\0';
    }
    return reader->is_whole;
}
