#include "core/world/species_filter.h"

#include <stdio.h>
#include <string.h>

/* Each is a key, or a species' id in any layer. */
static void read_species(spx_parameters from, const spx_plan *plan, const char *list,
                         spx_filter *out) {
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
            spx_plan_need_kind(plan, (spx_json){.problem = from.problem}, name);
        }
    }
}

spx_err spx_filter_read(spx_parameters from, const spx_plan *plan, spx_arena *arena,
                        spx_filter *out) {
    *out = (spx_filter){SPX_PLANTS_BIT,
                        spx_arena_alloc(arena, plan->kind_count, sizeof *out->wants_kind)};
    if (!out->wants_kind) {
        return spx_no_memory(from.problem);
    }
    const char *species = spx_parameter(from, "species");
    if (species) {
        read_species(from, plan, species, out);
    }
    out->sets = spx_parameter_choices(from, "set", SPX_SETS, out->sets);
    bool solid = spx_parameter_bool(from, "solid", false);
    for (size_t i = 0; i < plan->kind_count; i++) {
        out->wants_kind[i] =
            (!species || out->wants_kind[i]) &&
            (!spx_parameter(from, "solid") || plan->kinds[i].species->solid == solid);
    }
    return from.problem->code;
}
