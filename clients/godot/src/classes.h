/* The extension's classes, as tables. Each is a RefCounted over handles of libspinifex, for the
 * add-on's scripts alone. They start no thread and take no lock: a script keeps to the library's
 * rule that only `const` calls may share a handle. */
#ifndef SPX_GODOT_CLASSES_H
#define SPX_GODOT_CLASSES_H

#include "records.h"

/* One argument, as its letter in the signature has it read. */
typedef struct gd_argument {
    gd_value value;    /* d: Dictionary */
    double number;     /* b: bool, i: int, f: float */
    double xyz[3];     /* v: Vector3 */
    char *text;        /* s: String */
    const void *items; /* B: PackedByteArray, F: PackedFloat32Array */
    size_t count;
} gd_argument;

/* A failure is printed as an error of Godot's, and the script then gets an empty value. */
typedef spx_result_t gd_function(void *self, const gd_argument *in, gd_value *out);

/* Declares a gd_function, which need not use all three. */
#define GD_FUNCTION(name)                                                           \
    static spx_result_t name(GD_UNUSED void *self, GD_UNUSED const gd_argument *in, \
                             GD_UNUSED gd_value *out)

#if defined(__GNUC__)
#define GD_UNUSED __attribute__((unused))
#else
#define GD_UNUSED
#endif

/* Returns from the calling function if `call` fails. */
#define GD_TRY(call)                  \
    do {                              \
        spx_result_t tried_ = (call); \
        if (tried_ != SPX_SUCCESS) {  \
            return tried_;            \
        }                             \
    } while (0)

/* A table ends with a row of zeros. */
typedef struct gd_method {
    const char *name;
    const char *takes; /* a letter for each argument */
    char gives;        /* a letter, 'a' for an Array, 'q' for a Vector4, or 0 for nothing */
    gd_function *function;
} gd_method;

typedef struct gd_class {
    const char *name;
    size_t size; /* of `self`, which starts as zeros */
    void (*clear)(void *self);
    const gd_method *methods;
} gd_class;

extern const gd_class gd_air_class, gd_client_class, gd_lister_class, gd_world_class;

#endif
