#include "server/handlers/library/model_uses.h"

#include <string.h>

typedef struct search {
    spx_model_uses *uses;
    spx_problem *problem;
} search;

static void add_species(const search *s, bool is_in_scene, const char *owner,
                        const spx_species *species) {
    for (size_t i = 0; i < species->model_count; i++) {
        spx_model_use use = {species->models[i], is_in_scene, spx_name_of(owner), species->id};
        if (!SPX_PUSH(s->uses, use)) {
            spx_no_memory(s->problem);
        }
    }
}

static void add_biome(void *user, const spx_listing *listing) {
    for (size_t i = 0; listing->biome && i < listing->biome->species_count; i++) {
        add_species(user, false, listing->name, &listing->biome->species[i]);
    }
}

/* A scene that has just gone, or whose file is damaged, uses nothing. */
static void add_scene(spx_call *call, const char *scene, spx_model_uses *uses) {
    spx_problem problem = {0};
    spx_open_scene *open_scene = NULL;
    const spx_snapshot *snapshot = NULL;
    if (!spx_work_budget_check(&call->budget, &problem) &&
        !spx_service_open_scene(call->def->service, scene, &open_scene, &problem) &&
        !spx_open_scene_snapshot(open_scene, &snapshot, &problem)) {
        const spx_plan *plan = snapshot->world.scene->land.plan;
        for (size_t i = 0; i < plan->kind_count; i++) {
            add_species(&(search){uses, &problem}, true, scene, plan->kinds[i].species);
        }
    }
    spx_release(snapshot);
    spx_release(open_scene);
    if (problem.code != SPX_ERR_NOT_FOUND && problem.code != SPX_ERR_DAMAGED) {
        call->problem = problem;
    }
}

static int compare_uses(const void *one, const void *other) {
    const spx_model_use *a = one, *b = other;
    int order = strcmp(a->model.text, b->model.text);
    order = order ? order : SPX_COMPARE(a->is_in_scene, b->is_in_scene);
    order = order ? order : strcmp(a->owner.text, b->owner.text);
    return order ? order : strcmp(a->species.text, b->species.text);
}

static void sort_uses(spx_model_uses *uses) {
    spx_sort(uses->items, uses->count, sizeof *uses->items, compare_uses);
    size_t kept = 0;
    for (size_t i = 0; i < uses->count; i++) {
        if (kept == 0 || compare_uses(&uses->items[kept - 1], &uses->items[i]) != 0) {
            uses->items[kept++] = uses->items[i];
        }
    }
    uses->count = kept;
}

spx_err spx_model_uses_find(spx_call *call, spx_model_uses *out) {
    *out = (spx_model_uses){0};
    SPX_TRY(spx_call_weigh(call, HUGE_VAL));
    spx_names scenes = {0};
    spx_service_list(call->def->service, &scenes, &call->problem);
    for (size_t i = 0; i < scenes.count && !call->problem.code; i++) {
        add_scene(call, scenes.items[i].text, out);
    }
    spx_free(scenes.items);
    SPX_TRY(call->problem.code);
    spx_biome_library_visit(spx_call_context(call)->library, add_biome,
                            &(search){out, &call->problem}, &call->problem);
    sort_uses(out);
    return call->problem.code;
}

size_t spx_model_uses_first(const spx_model_uses *uses, const char *model) {
    size_t low = 0;
    for (size_t high = uses->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(uses->items[middle].model.text, model) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

bool spx_model_use_is_of(const spx_model_uses *uses, size_t index, const char *model) {
    return index < uses->count && strcmp(uses->items[index].model.text, model) == 0;
}
