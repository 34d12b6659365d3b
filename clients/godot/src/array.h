/* Arrays that grow. Zeros are an empty one, and `free(array.items)` ends it. */
#ifndef SPX_GODOT_ARRAY_H
#define SPX_GODOT_ARRAY_H

#include <stdlib.h>

#include "variant.h"

#define ARRAY(type)             \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

static inline void *array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size) {
    if (items && wanted <= *capacity) {
        return items;
    }
    *capacity = 2 * wanted;
    return gd_resize(items, *capacity, item_size);
}

/* Makes room for `more` after the last item. `items` is then never NULL. */
#define ARRAY_RESERVE(array, more)                                                        \
    ((array).items = array_grow((array).items, &(array).capacity, (array).count + (more), \
                                sizeof *(array).items))

#define ARRAY_ADD(array, item) (ARRAY_RESERVE(array, 1), (array).items[(array).count++] = (item))

#define ARRAY_SORT(array, compare) \
    (ARRAY_RESERVE(array, 0), qsort((array).items, (array).count, sizeof *(array).items, compare))

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#endif
