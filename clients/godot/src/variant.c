#include "variant.h"

#include <stdlib.h>
#include <string.h>

gd_calls gd;

bool gd_load_calls(GDExtensionInterfaceGetProcAddress find) {
    bool has_all = true;
#define GD_LOAD(name, Type)                                            \
    gd.name = (GDExtensionInterface##Type)(void (*)(void))find(#name); \
    has_all &= gd.name != NULL;
    GD_CALLS(GD_LOAD)
#undef GD_LOAD
    return has_all;
}

void *gd_resize(void *block, size_t count, size_t item_size) {
    size_t size = count ? count * item_size : 1;
    void *resized = block ? realloc(block, size) : calloc(1, size);
    if (!resized) {
        gd.print_error("Spinifex ran out of memory.", __func__, __FILE__, __LINE__, true);
        abort();
    }
    return resized;
}

gd_name gd_name_of(const char *text) {
    gd_name name;
    gd.string_name_new_with_utf8_chars(&name, text);
    return name;
}

void gd_name_free(gd_name *name) {
    gd.variant_get_ptr_destructor(GD_TYPE(STRING_NAME))(name);
}

void gd_free(gd_value *value) {
    gd.variant_destroy(value);
    *value = (gd_value){0};
}

static gd_value wrap(GDExtensionVariantType type, void *plain) {
    gd_value value;
    gd.get_variant_from_type_constructor(type)(&value, plain);
    return value;
}

/* What a value holds. */
static void *content_of(const gd_value *value) {
    return gd.variant_get_ptr_internal_getter(gd.variant_get_type(value))((gd_value *)value);
}

/* Calls a method with one argument, or with NULL none. */
static gd_value call(const gd_value *self, const char *method, const gd_value *argument) {
    gd_name name = gd_name_of(method);
    GDExtensionConstVariantPtr arguments[] = {argument};
    GDExtensionCallError error;
    gd_value result;
    gd.variant_call((gd_value *)self, &name, arguments, argument != NULL, &result, &error);
    gd_name_free(&name);
    return result;
}

gd_value gd_empty(GDExtensionVariantType type) {
    GDExtensionCallError error;
    gd_value value;
    gd.variant_construct(type, &value, NULL, 0, &error);
    return value;
}

gd_value gd_bool(bool value) {
    return wrap(GD_TYPE(BOOL), &(GDExtensionBool){value});
}

gd_value gd_int(int64_t value) {
    return wrap(GD_TYPE(INT), &value);
}

gd_value gd_text(const char *text) {
    void *string;
    gd.string_new_with_utf8_chars(&string, text ? text : "");
    gd_value value = wrap(GD_TYPE(STRING), &string);
    gd.variant_get_ptr_destructor(GD_TYPE(STRING))(&string);
    return value;
}

static gd_value sized(GDExtensionVariantType type, size_t count) {
    gd_value array = gd_empty(type), size = gd_int((int64_t)count);
    call(&array, "resize", &size);
    return array;
}

gd_value gd_bytes(const void *data, size_t size) {
    gd_value array = sized(GD_TYPE(PACKED_BYTE_ARRAY), size);
    if (size) {
        memcpy(gd.packed_byte_array_operator_index(content_of(&array), 0), data, size);
    }
    return array;
}

gd_value gd_floats(const float *data, size_t count) {
    gd_value array = sized(GD_TYPE(PACKED_FLOAT32_ARRAY), count);
    if (count) {
        memcpy(gd.packed_float32_array_operator_index(content_of(&array), 0), data,
               count * sizeof *data);
    }
    return array;
}

gd_value gd_numbers(const double *values, int width) {
    static const GDExtensionVariantType types[] = {GD_TYPE(FLOAT), GD_TYPE(VECTOR2),
                                                   GD_TYPE(VECTOR3), GD_TYPE(VECTOR4)};
    gd_value parts[4], whole;
    GDExtensionConstVariantPtr arguments[4];
    for (int i = 0; i < width; i++) {
        parts[i] = wrap(GD_TYPE(FLOAT), &(double){values[i]});
        arguments[i] = &parts[i];
    }
    GDExtensionCallError error;
    gd.variant_construct(types[width - 1], &whole, arguments, width, &error);
    return whole;
}

void gd_append(gd_value *array, gd_value item) {
    call(array, "append", &item);
    gd_free(&item);
}

void gd_put(gd_value *dictionary, const char *key, gd_value item) {
    gd_value name = gd_text(key);
    GDExtensionBool is_valid;
    gd.variant_set(dictionary, &name, &item, &is_valid);
    gd_free(&name);
    gd_free(&item);
}

gd_value gd_get(const gd_value *dictionary, const char *key) {
    gd_value name = gd_text(key), item;
    GDExtensionBool is_valid;
    gd.variant_get(dictionary, &name, &item, &is_valid);
    gd_free(&name);
    return item;
}

bool gd_convert(const gd_value *value, GDExtensionVariantType type, gd_value *out) {
    GDExtensionConstVariantPtr arguments[] = {value};
    GDExtensionCallError error;
    gd.variant_construct(type, out, arguments, 1, &error);
    return error.error == GDEXTENSION_CALL_OK;
}

static double number_in(const gd_value *value) {
    switch (gd.variant_get_type(value)) {
    case GD_TYPE(FLOAT):
        return *(const double *)content_of(value);
    case GD_TYPE(INT):
        return (double)*(const int64_t *)content_of(value);
    case GD_TYPE(BOOL):
        return *(const GDExtensionBool *)content_of(value);
    default:
        return 0;
    }
}

void gd_read_numbers(const gd_value *value, int width, double *out) {
    if (width == 1) {
        *out = number_in(value);
        return;
    }
    for (int i = 0; i < width; i++) {
        gd_value part;
        GDExtensionBool is_valid, is_outside;
        gd.variant_get_indexed(value, i, &part, &is_valid, &is_outside);
        out[i] = number_in(&part);
        gd_free(&part);
    }
}

char *gd_read_text(const gd_value *value) {
    GDExtensionInt size = gd.string_to_utf8_chars(content_of(value), NULL, 0);
    char *text = gd_resize(NULL, (size_t)size + 1, 1);
    gd.string_to_utf8_chars(content_of(value), text, size);
    return text;
}

const void *gd_read_items(const gd_value *value, size_t *out_count) {
    static const float none;
    GDExtensionVariantType type = gd.variant_get_type(value);
    bool has_bytes = type == GD_TYPE(PACKED_BYTE_ARRAY);
    *out_count = 0;
    if (has_bytes || type == GD_TYPE(PACKED_FLOAT32_ARRAY)) {
        gd_value size = call(value, "size", NULL);
        *out_count = (size_t)number_in(&size);
    }
    if (*out_count == 0) {
        return &none;
    }
    return has_bytes ? (const void *)gd.packed_byte_array_operator_index_const(content_of(value), 0)
                     : gd.packed_float32_array_operator_index_const(content_of(value), 0);
}
