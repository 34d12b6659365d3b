#include "server/handlers/plants/filter.h"

#include <stdio.h>
#include <string.h>

#include "server/calls/query.h"

/* Each is a key, or a species' id in any layer. */
static void read_species(spx_call *call, const char *list, spx_filter *out) {
    const spx_plan *plan = call->snapshot->world.scene->land.plan;
    out->sets = 0;
    for (; list; list = strchr(list, ',') ? strchr(list, ',') + 1 : NULL) {
        char name[SPX_KEY_SIZE + 1];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(list, ","), list);
        bool is_known = false;
        for (size_t i = 0; i < plan->kind_count; i++) {
            const spx_kind *kind = &plan->kinds[i];
            if (strcmp(kind->key, name) == 0 || strcmp(kind->species->id.text, name) == 0) {
                out->wants_kind[i] = is_known = true;
                out->sets |= 1u << spx_stratum_set(kind->species->stratum);
            }
        }
        if (!is_known) {
            spx_plan_need_kind(plan, (spx_json){.problem = &call->problem}, name);
        }
    }
}

spx_err spx_filter_read(spx_call *call, spx_filter *out) {
    const spx_plan *plan = call->snapshot->world.scene->land.plan;
    *out = (spx_filter){SPX_PLANTS_BIT,
                        spx_arena_alloc(&call->arena, plan->kind_count, sizeof *out->wants_kind)};
    if (!out->wants_kind) {
        return spx_no_memory(&call->problem);
    }
    const char *species = spx_param(call, "species");
    if (species) {
        read_species(call, species, out);
    }
    out->sets = spx_param_choices(call, "set", SPX_SETS, out->sets);
    bool solid = spx_param_bool(call, "solid", false);
    for (size_t i = 0; i < plan->kind_count; i++) {
        out->wants_kind[i] = (!species || out->wants_kind[i]) &&
                             (!spx_param(call, "solid") || plan->kinds[i].species->solid == solid);
    }
    return call->problem.code;
}
