/* cJSON_Utils has these too, but it takes numbers that are merely close for equal, and goes on
 * without a word when memory is short. */
#include "core/base/json_patch.h"

#include <cJSON.h>
#include <string.h>

#include "core/base/json_write.h"

/* A key of either of two objects, and what each has under it. */
typedef struct pair {
    const char *key;
    cJSON *nodes[2];
} pair;

typedef SPX_ARRAY(pair) pairs;

static int compare_keys(const void *a, const void *b) {
    return strcmp(((const pair *)a)->key, ((const pair *)b)->key);
}

/* Sorted by key. What is no object has no members. */
static pairs pair_members(spx_buffer *out, spx_json first, spx_json second) {
    pairs all = {0};
    for (int side = 0; side < 2; side++) {
        const cJSON *object = side ? second.node : first.node;
        for (cJSON *member = cJSON_IsObject(object) ? object->child : NULL; member;
             member = member->next) {
            out->failed |= !SPX_PUSH(
                &all, (pair){member->string, {side ? NULL : member, side ? member : NULL}});
        }
    }
    spx_sort(all.items, all.count, sizeof *all.items, compare_keys);
    size_t count = 0;
    for (size_t i = 0; i < all.count; i++) {
        pair next = all.items[i];
        if (count && compare_keys(&all.items[count - 1], &next) == 0) {
            int side = next.nodes[1] != NULL;
            all.items[count - 1].nodes[side] = next.nodes[side];
        } else {
            all.items[count++] = next;
        }
    }
    all.count = count;
    return all;
}

void spx_put_patched(spx_buffer *out, const char *key, spx_json target, spx_json patch) {
    if (!cJSON_IsObject(patch.node)) {
        spx_put_canonical(out, key, patch.node ? patch : target);
        return;
    }
    pairs members = pair_members(out, target, patch);
    spx_put_object(out, key);
    for (size_t i = 0; i < members.count; i++) {
        const pair *member = &members.items[i];
        if (!cJSON_IsNull(member->nodes[1])) {
            spx_put_patched(out, member->key, (spx_json){.node = member->nodes[0]},
                            (spx_json){.node = member->nodes[1]});
        }
    }
    spx_end_object(out);
    spx_free(members.items);
}

static bool is_same(spx_buffer *out, spx_json a, spx_json b) {
    spx_buffer first = {0}, second = {0};
    spx_put_canonical(&first, NULL, a);
    spx_put_canonical(&second, NULL, b);
    bool is_equal = strcmp(spx_buffer_text(&first), spx_buffer_text(&second)) == 0;
    out->failed |= first.failed || second.failed;
    spx_buffer_free(&first);
    spx_buffer_free(&second);
    return is_equal;
}

void spx_put_difference(spx_buffer *out, const char *key, spx_json from, spx_json to) {
    if (!cJSON_IsObject(from.node) || !cJSON_IsObject(to.node)) {
        spx_put_canonical(out, key, to); /* null if it is absent */
        return;
    }
    pairs members = pair_members(out, from, to);
    spx_put_object(out, key);
    for (size_t i = 0; i < members.count; i++) {
        spx_json old = {.node = members.items[i].nodes[0]},
                 now = {.node = members.items[i].nodes[1]};
        if (!is_same(out, old, now)) {
            spx_put_difference(out, members.items[i].key, old, now);
        }
    }
    spx_end_object(out);
    spx_free(members.items);
}
