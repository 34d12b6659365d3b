#include "flora/harvest.h"

#include "flora/cards.h"

/* Placed plants come first among a stratum's sprouts, in the order of the plot's list. */
static void harvest_placed(spx_plot *plot, spx_set set, spx_box box, spx_instances *out) {
    size_t next[SPX_STRATUM_COUNT] = {0};
    for (size_t i = 0; i < plot->placed.count; i++) {
        const spx_object *object = plot->placed.items[i].object;
        const spx_species *species = plot->plan->kinds[plot->placed.items[i].kind].species;
        const spx_sprout *sprout = &plot->sprouts[species->stratum].items[next[species->stratum]++];
        if (spx_stratum_set(species->stratum) == set && spx_box_has(box, sprout->x, sprout->z)) {
            spx_instance instance = spx_instance_of(plot, sprout);
            instance.yaw = object->yaw;
            if (object->variant >= 0) {
                instance.variant = (uint8_t)(object->variant % species->variants);
            }
            out->items[out->count++] = instance;
        }
    }
}

spx_err spx_harvest(spx_plot *plot, spx_set set, spx_box box, spx_instances *out) {
    int first = set == SPX_SET_GRASS ? SPX_GRASS : SPX_CANOPY,
        last = (int)spx_set_last_stratum(set);
    size_t most = 0;
    for (int stratum = first; stratum <= last; stratum++) {
        most += plot->sprouts[stratum].count;
    }
    if (!SPX_RESERVE(out, most)) {
        return spx_no_memory(plot->problem);
    }
    harvest_placed(plot, set, box, out);
    for (int stratum = first; stratum <= last; stratum++) {
        for (size_t i = 0; i < plot->sprouts[stratum].count; i++) {
            const spx_sprout *sprout = &plot->sprouts[stratum].items[i];
            if (!(sprout->flags & (SPX_SPROUT_PLACED | SPX_SPROUT_REMOVED)) &&
                spx_box_has(box, sprout->x, sprout->z)) {
                out->items[out->count++] = spx_instance_of(plot, sprout);
            }
        }
    }
    for (size_t i = 0; i < plot->plan->kind_count && set == SPX_SET_GRASS; i++) {
        if (spx_species_is_card(plot->plan->kinds[i].species)) {
            SPX_TRY(spx_cards_lay(plot, (uint16_t)i, box, out));
        }
    }
    return plot->problem->code;
}
