/* Structs as Dictionaries, by tables of their fields. */
#ifndef SPX_GODOT_RECORDS_H
#define SPX_GODOT_RECORDS_H

#include <spinifex/spinifex.h>

#include "variant.h"

typedef enum gd_field_kind { GD_U32, GD_I32, GD_F32, GD_F64, GD_TEXT } gd_field_kind;

/* A table ends with a row of zeros. */
typedef struct gd_field {
    const char *key;
    size_t offset;
    gd_field_kind kind;
    int width; /* above 1, floats make a vector */
} gd_field;

#define GD_FIELD(type, member, kind, width) \
    { #member, offsetof(type, member), kind, width }

/* The two corners of `float member[6]`, as "low" and "high". */
#define GD_BOUNDS(type, member)                                       \
    {"low", offsetof(type, member), GD_F32, 3}, {                     \
        "high", offsetof(type, member) + 3 * sizeof(float), GD_F32, 3 \
    }

gd_value gd_record_of(const gd_field *fields, const void *from);

/* A missing key gives zeros. The table has no text. */
void gd_record_read(const gd_field *fields, const gd_value *dictionary, void *out);

/* Its keys are the names of the struct's members. */
spx_camera_t gd_read_camera(const gd_value *dictionary);

/* The event's bytes are under "data". */
gd_value gd_event_of(const spx_event_t *event);

/* The event points into `out_data`, which the caller frees. */
spx_event_t gd_read_event(const gd_value *dictionary, gd_value *out_data);

#endif
