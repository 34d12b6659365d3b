#include "core/base/json_copy.h"

#include <cJSON.h>
#include <string.h>

#include "core/base/json_write.h"

static int compare_members(const void *a, const void *b) {
    return strcmp((*(const cJSON *const *)a)->string, (*(const cJSON *const *)b)->string);
}

static void put_node(spx_buffer *out, const char *key, const cJSON *node, bool sorted);

static void put_members(spx_buffer *out, const cJSON *object, bool sorted) {
    SPX_ARRAY(const cJSON *) members = {0};
    for (const cJSON *member = object->child; member; member = member->next) {
        out->failed |= !SPX_PUSH(&members, member);
    }
    if (sorted) {
        spx_sort(members.items, members.count, sizeof *members.items, compare_members);
    }
    for (size_t i = 0; i < members.count; i++) {
        put_node(out, members.items[i]->string, members.items[i], sorted);
    }
    spx_free(members.items);
}

static void put_node(spx_buffer *out, const char *key, const cJSON *node, bool sorted) {
    if (cJSON_IsObject(node)) {
        spx_put_object(out, key);
        put_members(out, node, sorted);
        spx_end_object(out);
    } else if (cJSON_IsArray(node)) {
        spx_put_array(out, key);
        for (const cJSON *item = node->child; item; item = item->next) {
            put_node(out, NULL, item, sorted);
        }
        spx_end_array(out);
    } else if (cJSON_IsNumber(node)) {
        spx_put_number(out, key, node->valuedouble);
    } else if (cJSON_IsBool(node)) {
        spx_put_bool(out, key, cJSON_IsTrue(node));
    } else {
        spx_put_string(out, key, cJSON_GetStringValue(node));
    }
}

void spx_put_json(spx_buffer *out, const char *key, spx_json value) {
    put_node(out, key, value.node, false);
}

void spx_put_canonical(spx_buffer *out, const char *key, spx_json value) {
    put_node(out, key, value.node, true);
}
