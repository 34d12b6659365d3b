/* The library's entry: it tells Godot of each class, and passes calls on to their tables. */
#include "classes.h"

#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#define GD_EXPORT __declspec(dllexport)
#else
#define GD_EXPORT __attribute__((visibility("default")))
#endif

enum { MOST_ARGUMENTS = 6, PROPERTY_USAGE_DEFAULT = 6 };

static const gd_class *const CLASSES[] = {&gd_air_class, &gd_client_class, &gd_lister_class,
                                          &gd_world_class};

static GDExtensionVariantType type_of(char letter) {
    static const char letters[] = "bifsvqadBF";
    static const GDExtensionVariantType types[] = {GD_TYPE(BOOL),
                                                   GD_TYPE(INT),
                                                   GD_TYPE(FLOAT),
                                                   GD_TYPE(STRING),
                                                   GD_TYPE(VECTOR3),
                                                   GD_TYPE(VECTOR4),
                                                   GD_TYPE(ARRAY),
                                                   GD_TYPE(DICTIONARY),
                                                   GD_TYPE(PACKED_BYTE_ARRAY),
                                                   GD_TYPE(PACKED_FLOAT32_ARRAY),
                                                   GD_TYPE(NIL)};
    return types[strchr(letters, letter) - letters];
}

static void read_argument(char letter, gd_argument *argument) {
    gd_read_numbers(&argument->value, 1, &argument->number);
    argument->items = gd_read_items(&argument->value, &argument->count);
    if (letter == 'v') {
        gd_read_numbers(&argument->value, 3, argument->xyz);
    } else if (letter == 's') {
        argument->text = gd_read_text(&argument->value);
    }
}

static void free_arguments(gd_argument in[static MOST_ARGUMENTS]) {
    for (size_t i = 0; i < MOST_ARGUMENTS; i++) {
        gd_free(&in[i].value);
        free(in[i].text);
    }
}

/* The arguments have their values, of the right types. */
static gd_value run(const gd_method *method, void *self, gd_argument *in) {
    for (size_t i = 0; method->takes[i]; i++) {
        read_argument(method->takes[i], &in[i]);
    }
    gd_value out = {0};
    if (method->function(self, in, &out) != SPX_SUCCESS) {
        gd.print_error(spx_get_error(), method->name, "Spinifex", 0, false);
        gd_free(&out);
    }
    return gd.variant_get_type(&out) == GD_TYPE(NIL) ? gd_empty(type_of(method->gives)) : out;
}

/* From a script that does not know all the types. */
static void call_with_values(void *user, void *self, const GDExtensionConstVariantPtr *arguments,
                             GDExtensionInt count, GDExtensionVariantPtr result,
                             GDExtensionCallError *error) {
    const gd_method *method = user;
    int32_t wanted = (int32_t)strlen(method->takes);
    if (count != wanted) {
        *error = (GDExtensionCallError){count < wanted ? GDEXTENSION_CALL_ERROR_TOO_FEW_ARGUMENTS
                                                       : GDEXTENSION_CALL_ERROR_TOO_MANY_ARGUMENTS,
                                        0, wanted};
        return;
    }
    gd_argument in[MOST_ARGUMENTS] = {0};
    *error = (GDExtensionCallError){GDEXTENSION_CALL_OK, 0, 0};
    for (int32_t i = 0; i < wanted; i++) {
        GDExtensionVariantType type = type_of(method->takes[i]);
        if (!gd_convert(arguments[i], type, &in[i].value)) {
            *error =
                (GDExtensionCallError){GDEXTENSION_CALL_ERROR_INVALID_ARGUMENT, i, (int32_t)type};
        }
    }
    if (error->error == GDEXTENSION_CALL_OK) {
        gd_value out = run(method, self, in);
        gd.variant_new_copy(result, &out);
        gd_free(&out);
    }
    free_arguments(in);
}

/* From one that does. `result` holds a value of its type already. */
static void call_with_pointers(void *user, void *self, const GDExtensionConstTypePtr *arguments,
                               GDExtensionTypePtr result) {
    const gd_method *method = user;
    gd_argument in[MOST_ARGUMENTS] = {0};
    for (size_t i = 0; method->takes[i]; i++) {
        gd.get_variant_from_type_constructor(type_of(method->takes[i]))(&in[i].value,
                                                                        (void *)arguments[i]);
    }
    gd_value out = run(method, self, in);
    if (method->gives) {
        GDExtensionPtrDestructor destroy = gd.variant_get_ptr_destructor(type_of(method->gives));
        if (destroy) {
            destroy(result);
        }
        gd.get_variant_to_type_constructor(type_of(method->gives))(result, &out);
    }
    gd_free(&out);
    free_arguments(in);
}

static GDExtensionObjectPtr create_object(void *user, GD_UNUSED GDExtensionBool notifies) {
    const gd_class *class = user;
    gd_name parent = gd_name_of("RefCounted"), name = gd_name_of(class->name);
    GDExtensionObjectPtr object = gd.classdb_construct_object2(&parent);
    gd.object_set_instance(object, &name, gd_resize(NULL, 1, class->size));
    gd_name_free(&parent);
    gd_name_free(&name);
    return object;
}

static void free_object(void *user, void *self) {
    const gd_class *class = user;
    class->clear(self);
    free(self);
}

static void register_method(void *library, const gd_name *class_name, const gd_method *method) {
    gd_name name = gd_name_of(method->name), no_name = {0};
    void *no_hint = NULL; /* an empty String */
    const GDExtensionPropertyInfo plain = {type_of(method->gives), &no_name, &no_name, 0, &no_hint,
                                           PROPERTY_USAGE_DEFAULT};
    GDExtensionPropertyInfo result = plain, arguments[MOST_ARGUMENTS];
    GDExtensionClassMethodArgumentMetadata metadata[MOST_ARGUMENTS] = {0};
    uint32_t count = 0;
    for (; method->takes[count]; count++) {
        arguments[count] = plain;
        arguments[count].type = type_of(method->takes[count]);
    }
    GDExtensionClassMethodInfo info = {.name = &name,
                                       .method_userdata = (void *)method,
                                       .call_func = call_with_values,
                                       .ptrcall_func = call_with_pointers,
                                       .method_flags = GDEXTENSION_METHOD_FLAGS_DEFAULT,
                                       .has_return_value = method->gives != 0,
                                       .return_value_info = &result,
                                       .argument_count = count,
                                       .arguments_info = arguments,
                                       .arguments_metadata = metadata};
    gd.classdb_register_extension_class_method(library, class_name, &info);
    gd_name_free(&name);
}

static void register_class(void *library, const gd_class *class) {
    gd_name parent = gd_name_of("RefCounted"), name = gd_name_of(class->name);
    GDExtensionClassCreationInfo5 info = {.is_exposed = true,
                                          .create_instance_func = create_object,
                                          .free_instance_func = free_object,
                                          .class_userdata = (void *)class};
    gd.classdb_register_extension_class5(library, &name, &parent, &info);
    for (const gd_method *method = class->methods; method->name; method++) {
        register_method(library, &name, method);
    }
    gd_name_free(&parent);
    gd_name_free(&name);
}

static void initialize(void *library, GDExtensionInitializationLevel level) {
    for (size_t i = 0; i < GD_COUNT(CLASSES) && level == GDEXTENSION_INITIALIZATION_SCENE; i++) {
        register_class(library, CLASSES[i]);
    }
}

static void deinitialize(void *library, GDExtensionInitializationLevel level) {
    for (size_t i = 0; i < GD_COUNT(CLASSES) && level == GDEXTENSION_INITIALIZATION_SCENE; i++) {
        gd_name name = gd_name_of(CLASSES[i]->name);
        gd.classdb_unregister_extension_class(library, &name);
        gd_name_free(&name);
    }
}

/* Named by spinifex.gdextension. */
GD_EXPORT GDExtensionBool spinifex_godot_start(GDExtensionInterfaceGetProcAddress find,
                                               GDExtensionClassLibraryPtr library,
                                               GDExtensionInitialization *out);

GDExtensionBool spinifex_godot_start(GDExtensionInterfaceGetProcAddress find,
                                     GDExtensionClassLibraryPtr library,
                                     GDExtensionInitialization *out) {
    *out = (GDExtensionInitialization){GDEXTENSION_INITIALIZATION_SCENE, library, initialize,
                                       deinitialize};
    return gd_load_calls(find);
}
