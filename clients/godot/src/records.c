#include "records.h"

static const gd_field CAMERA[] = {
    GD_FIELD(spx_camera_t, type, GD_U32, 1),
    GD_FIELD(spx_camera_t, position_m, GD_F64, 3),
    GD_FIELD(spx_camera_t, target_m, GD_F64, 3),
    GD_FIELD(spx_camera_t, up, GD_F64, 3),
    GD_FIELD(spx_camera_t, fov_y_deg, GD_F64, 1),
    GD_FIELD(spx_camera_t, ortho_height_m, GD_F64, 1),
    GD_FIELD(spx_camera_t, aspect, GD_F64, 1),
    GD_FIELD(spx_camera_t, near_m, GD_F64, 1),
    GD_FIELD(spx_camera_t, far_m, GD_F64, 1),
    GD_FIELD(spx_camera_t, margin_m, GD_F64, 1),
    GD_FIELD(spx_camera_t, plants_distance_m, GD_F64, 1),
    GD_FIELD(spx_camera_t, grass_distance_m, GD_F64, 1),
    GD_FIELD(spx_camera_t, detail, GD_F64, 1),
    GD_FIELD(spx_camera_t, sets, GD_U32, 1),
    GD_FIELD(spx_camera_t, far_bins, GD_U32, 1),
    {0},
};

static const gd_field EVENT[] = {
    GD_FIELD(spx_event_t, type, GD_U32, 1),
    GD_FIELD(spx_event_t, slot, GD_U32, 1),
    GD_FIELD(spx_event_t, lod, GD_U32, 1),
    GD_FIELD(spx_event_t, request, GD_U32, 1),
    GD_FIELD(spx_event_t, status, GD_U32, 1),
    GD_FIELD(spx_event_t, far_x, GD_I32, 1),
    GD_FIELD(spx_event_t, far_z, GD_I32, 1),
    GD_BOUNDS(spx_event_t, bounds_m),
    {0},
};

static gd_value value_of(const gd_field *field, const void *at) {
    double numbers[4];
    switch (field->kind) {
    case GD_U32:
        return gd_int(*(const uint32_t *)at);
    case GD_I32:
        return gd_int(*(const int32_t *)at);
    case GD_TEXT:
        return gd_text(*(const char *const *)at);
    case GD_F64:
        return gd_numbers(at, field->width);
    default:
        for (int i = 0; i < field->width; i++) {
            numbers[i] = ((const float *)at)[i];
        }
        return gd_numbers(numbers, field->width);
    }
}

gd_value gd_record_of(const gd_field *fields, const void *from) {
    gd_value dictionary = gd_empty(GD_TYPE(DICTIONARY));
    for (const gd_field *field = fields; field->key; field++) {
        gd_put(&dictionary, field->key, value_of(field, (const char *)from + field->offset));
    }
    return dictionary;
}

static void store(gd_field_kind kind, void *at, int index, double number) {
    if (kind == GD_U32) {
        ((uint32_t *)at)[index] = (uint32_t)(int64_t)number;
    } else if (kind == GD_I32) {
        ((int32_t *)at)[index] = (int32_t)number;
    } else if (kind == GD_F32) {
        ((float *)at)[index] = (float)number;
    } else {
        ((double *)at)[index] = number;
    }
}

void gd_record_read(const gd_field *fields, const gd_value *dictionary, void *out) {
    for (const gd_field *field = fields; field->key; field++) {
        double numbers[4];
        gd_value value = gd_get(dictionary, field->key);
        gd_read_numbers(&value, field->width, numbers);
        gd_free(&value);
        for (int i = 0; i < field->width; i++) {
            store(field->kind, (char *)out + field->offset, i, numbers[i]);
        }
    }
}

spx_camera_t gd_read_camera(const gd_value *dictionary) {
    spx_camera_t camera = {.size = sizeof camera};
    gd_record_read(CAMERA, dictionary, &camera);
    return camera;
}

gd_value gd_event_of(const spx_event_t *event) {
    gd_value dictionary = gd_record_of(EVENT, event);
    gd_put(&dictionary, "data", gd_bytes(event->data, event->data_size));
    return dictionary;
}

spx_event_t gd_read_event(const gd_value *dictionary, gd_value *out_data) {
    spx_event_t event = {.size = sizeof event};
    size_t size;
    gd_record_read(EVENT, dictionary, &event);
    *out_data = gd_get(dictionary, "data");
    event.data = gd_read_items(out_data, &size);
    event.data_size = (uint32_t)size;
    return event;
}
