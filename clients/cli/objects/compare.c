#include "objects/compare.h"

#include <stdlib.h>
#include <string.h>

#include "send.h"

typedef struct comparer {
    cli_objects *objects;
    cli_object *sorted; /* by id */
    const char *origin;
    cli_comparison *out;
} comparer;

static int compare_ids(const void *a, const void *b) {
    return strcmp(((const cli_object *)a)->id, ((const cli_object *)b)->id);
}

static bool differ(cJSON *a, cJSON *b) {
    static const char *const ignored[] = {"id", "origin"};
    for (size_t i = 0; i < SPX_COUNT(ignored); i++) {
        cJSON_DeleteItemFromObjectCaseSensitive(a, ignored[i]);
        cJSON_DeleteItemFromObjectCaseSensitive(b, ignored[i]);
    }
    return !cJSON_Compare(a, b, true);
}

static void compare_one(const comparer *c, const cli_object *listed, cJSON *placed) {
    cJSON *json = cJSON_Parse(listed->json);
    const char *origin = cli_string(placed, "origin");
    if (cJSON_IsObject(json) && *origin && !cli_says(json, "origin", origin)) {
        char name[256];
        snprintf(name, sizeof name, "%s (of %s)", listed->id, origin);
        cli_names_add(&c->out->taken, name);
    }
    if (cJSON_IsObject(json) && differ(json, placed)) {
        cli_names_add(&c->out->replaced, listed->id);
    }
    cJSON_Delete(json);
}

static void visit(const comparer *c, const cJSON *placed, bool is_ours) {
    const char *id = cli_string(placed, "id");
    const cli_object *listed = bsearch(&(cli_object){.id = id}, c->sorted, c->objects->list.count,
                                       sizeof *c->sorted, compare_ids);
    if (listed) {
        c->out->still_listed += is_ours;
        compare_one(c, listed, (cJSON *)placed);
    } else if (is_ours) {
        const char *copy = spx_arena_copy(&c->objects->arena, id, strlen(id));
        cli_need(copy && SPX_PUSH(&c->out->unlisted, copy));
    }
}

/* Visits the scene's objects that have the file's origin, or else the rest. */
static cli_status visit_all(const cli_call *call, const comparer *c, bool wants_ours) {
    const char *path = cli_fill(call, "scenes/{SCENE}/objects?limit=10000");
    cli_pages pages =
        cli_pages_from(wants_ours ? cli_with_parameter(path, "origin", c->origin) : path);
    while (cli_pages_next(call, &pages)) {
        CLI_EACH (placed, cli_at(pages.page.json, "objects")) {
            if (wants_ours == (c->origin && cli_says(placed, "origin", c->origin))) {
                visit(c, placed, wants_ours);
            }
        }
    }
    return cli_pages_end(&pages);
}

cli_status cli_objects_compare(const cli_call *call, cli_objects *objects, const char *origin,
                               cli_comparison *out) {
    size_t count = objects->list.count;
    comparer c = {objects, spx_alloc(count + 1, sizeof *c.sorted), origin, out};
    *out = (cli_comparison){0};
    cli_need(c.sorted);
    for (size_t i = 0; i < count; i++) {
        c.sorted[i] = objects->list.items[i];
    }
    spx_sort(c.sorted, count, sizeof *c.sorted, compare_ids);
    cli_status status = origin ? visit_all(call, &c, true) : CLI_OK;
    if (!status && out->still_listed < count) {
        status = visit_all(call, &c, false);
    }
    spx_free(c.sorted);
    return status;
}
