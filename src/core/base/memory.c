#include "core/base/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static struct {
    void *(*resize)(void *user, void *block, size_t size);
    void *user;
} custom;

void spx_memory_use(void *(*resize)(void *user, void *block, size_t size), void *user) {
    custom.resize = resize;
    custom.user = user;
}

void *spx_alloc(size_t count, size_t item_size) {
    if (custom.resize) {
        void *block = spx_resize(NULL, count, item_size);
        return block ? memset(block, 0, count * item_size) : NULL;
    }
    return count && item_size ? calloc(count, item_size) : calloc(1, 1);
}

void *spx_resize(void *block, size_t count, size_t item_size) {
    if (item_size && count > PTRDIFF_MAX / item_size) {
        return NULL;
    }
    size_t size = count && item_size ? count * item_size : 1;
    return custom.resize ? custom.resize(custom.user, block, size) : realloc(block, size);
}

void spx_free(void *block) {
    if (!custom.resize) {
        free(block);
    } else if (block) {
        custom.resize(custom.user, block, 0);
    }
}

char *spx_duplicate(const char *text) {
    size_t size = strlen(text) + 1;
    char *copy = spx_resize(NULL, size, 1);
    return copy ? memcpy(copy, text, size) : NULL;
}

bool spx_array_grow(void *items_pointer, size_t *room, size_t wanted, size_t item_size) {
    size_t grown = *room < 8 ? 8 : *room * 2;
    if (grown < wanted) {
        grown = wanted;
    }
    void *items;
    memcpy(&items, items_pointer, sizeof items);
    items = spx_resize(items, grown, item_size);
    if (!items) {
        return false;
    }
    memcpy(items_pointer, &items, sizeof items);
    *room = grown;
    return true;
}

void spx_sort(void *items, size_t count, size_t item_size,
              int (*compare)(const void *, const void *)) {
    if (count > 1) {
        qsort(items, count, item_size, compare);
    }
}

void *spx_shared_new(size_t size, void (*destroy)(void *self)) {
    spx_shared *shared = spx_alloc(1, size);
    if (shared) {
        atomic_init(&shared->holders, 1);
        shared->destroy = destroy;
    }
    return shared;
}

void *spx_retain(const void *shared) {
    spx_shared *self = (spx_shared *)shared;
    if (self) {
        atomic_fetch_add_explicit(&self->holders, 1, memory_order_relaxed);
    }
    return self;
}

void spx_release(const void *shared) {
    spx_shared *self = (spx_shared *)shared;
    if (self && atomic_fetch_sub_explicit(&self->holders, 1, memory_order_acq_rel) == 1) {
        if (self->destroy) {
            self->destroy(self);
        }
        spx_free(self);
    }
}

bool spx_shared_is_sole(const void *shared) {
    return atomic_load_explicit(&((spx_shared *)shared)->holders, memory_order_acquire) == 1;
}
