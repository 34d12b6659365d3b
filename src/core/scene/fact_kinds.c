#include "core/scene/fact_kinds.h"

#include <assert.h>

static const struct {
    const char *word;
    const spx_fact_type *type;
} kinds[SPX_FACT_KIND_COUNT] = {
#define X(constant, word, type) {word, &(type)},
    SPX_FACT_KIND_MAP(X)
#undef X
};

const spx_fact_type *spx_fact_type_of(spx_fact_kind kind) {
    return kinds[kind].type;
}

const char *spx_fact_word(spx_fact_kind kind) {
    return kinds[kind].word;
}

bool spx_fact_kind_find(const char *word, spx_fact_kind *out) {
    for (spx_fact_kind kind = 0; kind < SPX_FACT_KIND_COUNT; kind++) {
        if (spx_text_equal(kinds[kind].word, word)) {
            *out = kind;
            return true;
        }
    }
    return false;
}

const spx_fact_type *spx_fact_type_find(const char *word) {
    spx_fact_kind kind;
    return spx_fact_kind_find(word, &kind) ? kinds[kind].type : NULL;
}

spx_fact_kind spx_fact_kind_of_object(const spx_object *object) {
    spx_fact_kind kind = 0;
    while (!(kinds[kind].type->object_roles & 1u << object->role)) {
        kind++;
        assert(kind < SPX_FACT_KIND_COUNT); /* every role belongs to a kind */
    }
    return kind;
}
