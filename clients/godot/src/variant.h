/* Godot's values, from C. Vectors are reached only through their components, so one build serves a
 * Godot of single or double precision. Any thread may use values that it does not share. */
#ifndef SPX_GODOT_VARIANT_H
#define SPX_GODOT_VARIANT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "gdextension_interface.h"

#define GD_COUNT(array) (sizeof(array) / sizeof *(array))
#define GD_TYPE(name) GDEXTENSION_VARIANT_TYPE_##name

/* The calls of Godot that the extension makes. */
#define GD_CALLS(X)                                                                    \
    X(classdb_construct_object2, ClassdbConstructObject2)                              \
    X(classdb_register_extension_class5, ClassdbRegisterExtensionClass5)               \
    X(classdb_register_extension_class_method, ClassdbRegisterExtensionClassMethod)    \
    X(classdb_unregister_extension_class, ClassdbUnregisterExtensionClass)             \
    X(get_variant_from_type_constructor, GetVariantFromTypeConstructor)                \
    X(get_variant_to_type_constructor, GetVariantToTypeConstructor)                    \
    X(object_set_instance, ObjectSetInstance)                                          \
    X(packed_byte_array_operator_index, PackedByteArrayOperatorIndex)                  \
    X(packed_byte_array_operator_index_const, PackedByteArrayOperatorIndexConst)       \
    X(packed_float32_array_operator_index, PackedFloat32ArrayOperatorIndex)            \
    X(packed_float32_array_operator_index_const, PackedFloat32ArrayOperatorIndexConst) \
    X(print_error, PrintError)                                                         \
    X(string_name_new_with_utf8_chars, StringNameNewWithUtf8Chars)                     \
    X(string_new_with_utf8_chars, StringNewWithUtf8Chars)                              \
    X(string_to_utf8_chars, StringToUtf8Chars)                                         \
    X(variant_call, VariantCall)                                                       \
    X(variant_construct, VariantConstruct)                                             \
    X(variant_destroy, VariantDestroy)                                                 \
    X(variant_get, VariantGet)                                                         \
    X(variant_get_indexed, VariantGetIndexed)                                          \
    X(variant_get_ptr_destructor, VariantGetPtrDestructor)                             \
    X(variant_get_ptr_internal_getter, GetVariantGetInternalPtrFunc)                   \
    X(variant_get_type, VariantGetType)                                                \
    X(variant_new_copy, VariantNewCopy)                                                \
    X(variant_set, VariantSet)

typedef struct gd_calls {
#define GD_MEMBER(name, Type) GDExtensionInterface##Type name;
    GD_CALLS(GD_MEMBER)
#undef GD_MEMBER
} gd_calls;

/* Filled once, as the library loads. */
extern gd_calls gd;

/* False if this Godot lacks a call. */
bool gd_load_calls(GDExtensionInterfaceGetProcAddress find);

/* As realloc for `count` items, with any new block zeroed. Like Godot's own containers, it ends the
 * program when memory runs out. */
void *gd_resize(void *block, size_t count, size_t item_size);

/* A StringName. */
typedef struct gd_name {
    void *opaque;
} gd_name;

gd_name gd_name_of(const char *text);
void gd_name_free(gd_name *name);

/* A Variant. Zeros are null, and it may be moved by assignment. Whoever gets one frees it. */
typedef struct gd_value {
    uint64_t opaque[5];
} gd_value;

void gd_free(gd_value *value);

gd_value gd_empty(GDExtensionVariantType type);
gd_value gd_bool(bool value);
gd_value gd_int(int64_t value);
gd_value gd_text(const char *text);
gd_value gd_bytes(const void *data, size_t size);
gd_value gd_floats(const float *data, size_t count);

/* A float for a width of 1, and otherwise a Vector2, Vector3 or Vector4. */
gd_value gd_numbers(const double *values, int width);

/* These two take the item over. */
void gd_append(gd_value *array, gd_value item);
void gd_put(gd_value *dictionary, const char *key, gd_value item);

/* Null if it has no such key. */
gd_value gd_get(const gd_value *dictionary, const char *key);

/* False if it cannot be converted. */
bool gd_convert(const gd_value *value, GDExtensionVariantType type, gd_value *out);

/* Reads what gd_numbers makes, or an int or bool. What is missing is 0. */
void gd_read_numbers(const gd_value *value, int width, double *out);

/* Of a String, as UTF-8. Free it with free. */
char *gd_read_text(const gd_value *value);

/* The items of a PackedByteArray or a PackedFloat32Array, while the value lasts. Any other value
 * has none. The pointer is never NULL. */
const void *gd_read_items(const gd_value *value, size_t *out_count);

#endif
