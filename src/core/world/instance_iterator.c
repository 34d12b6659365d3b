#include "core/world/instance_iterator.h"

/* How much is grown at once, unless one block alone has more. */
enum { MOST_BIN_RANGES = 64, MOST_INSTANCES = 1 << 20 };

/* The packed bins of some bin ranges. One worker adds to each list. */
typedef struct grown_ranges {
    SPX_ARRAY(const spx_packed_bin *) packed_bins[MOST_BIN_RANGES];
    size_t count;
} grown_ranges;

spx_err spx_instance_iterator_survey(spx_instance_iterator *iterator, spx_problem *problem) {
    const spx_land *land = &iterator->world->scene->land;
    spx_survey_def def = {spx_land_bins_of(land, iterator->rect), iterator->sets, true,
                          .max_bin_ranges = SIZE_MAX};
    return spx_survey_land(land, &def, &iterator->survey, problem);
}

void spx_instance_iterator_free(spx_instance_iterator *iterator) {
    spx_free(iterator->survey.ranges.items);
    spx_free(iterator->held.items);
}

static size_t count_next_bin_ranges(const spx_instance_iterator *iterator) {
    const spx_land *land = &iterator->world->scene->land;
    size_t left = iterator->survey.ranges.count - iterator->next_bin_range, count = 0;
    for (double instances = 0; count < SPX_MIN(left, (size_t)MOST_BIN_RANGES); count++) {
        spx_bin_range range = iterator->survey.ranges.items[iterator->next_bin_range + count];
        spx_rect rect = spx_box_rect(range.bins, spx_land_bin_size_m(land));
        for (int set = 0; set < SPX_SET_COUNT; set++) {
            instances += range.sets >> set & 1 ? spx_land_estimate(land, rect, (spx_set)set) : 0;
        }
        if (count > 0 && instances > MOST_INSTANCES) {
            break;
        }
    }
    return count;
}

static spx_err keep_packed_bin(void *user, size_t range, const spx_packed_bin *packed,
                               spx_problem *problem) {
    grown_ranges *r = user;
    if (!SPX_PUSH(&r->packed_bins[range], packed)) {
        return spx_no_memory(problem);
    }
    spx_retain(packed);
    return SPX_OK;
}

/* Advances the place of each wanted instance's kind and variant, and with `out` puts it there. */
static void place_instances(const spx_instance_iterator *iterator, const grown_ranges *r,
                            size_t *places, spx_instance *out) {
    spx_box box = spx_rect_lattice(iterator->rect);
    for (size_t range = 0; range < r->count; range++) {
        for (size_t i = 0; i < r->packed_bins[range].count; i++) {
            spx_packed_bin_reader reader = {iterator->world->scene->land.plan,
                                            .packed = r->packed_bins[range].items[i]};
            for (spx_instance one; spx_packed_bin_read(&reader, &one);) {
                if ((iterator->wants_kind && !iterator->wants_kind[one.kind]) ||
                    !spx_box_has(box, one.x, one.z)) {
                    continue;
                }
                size_t place = places[one.kind * SPX_MAX_VARIANTS + one.variant]++;
                if (out) {
                    out[place] = one;
                }
            }
        }
    }
}

/* A counting sort. */
static spx_err sort_into_groups(spx_instance_iterator *iterator, const grown_ranges *r,
                                spx_problem *problem) {
    size_t count = iterator->world->scene->land.plan->kind_count * SPX_MAX_VARIANTS, total = 0;
    size_t *places = spx_alloc(count, sizeof *places);
    if (!places) {
        return spx_no_memory(problem);
    }
    place_instances(iterator, r, places, NULL);
    for (size_t i = 0; i < count; i++) {
        total += places[i];
        places[i] = total - places[i];
    }
    bool has_room = SPX_RESERVE(&iterator->held, total);
    if (has_room) {
        place_instances(iterator, r, places, iterator->held.items);
        iterator->held.count = total;
    }
    spx_free(places);
    return has_room ? SPX_OK : spx_no_memory(problem);
}

static spx_err grow_more(spx_instance_iterator *iterator, spx_job_options job) {
    grown_ranges r = {.count = count_next_bin_ranges(iterator)};
    spx_err err = spx_world_grow(iterator->world, job,
                                 iterator->survey.ranges.items + iterator->next_bin_range, r.count,
                                 keep_packed_bin, &r);
    iterator->next_bin_range += r.count;
    iterator->held.count = iterator->next_held = 0;
    err = err ? err : sort_into_groups(iterator, &r, job.problem);
    for (size_t range = 0; range < r.count; range++) {
        for (size_t i = 0; i < r.packed_bins[range].count; i++) {
            spx_release(r.packed_bins[range].items[i]);
        }
        spx_free(r.packed_bins[range].items);
    }
    return err;
}

spx_err spx_instance_iterator_next(spx_instance_iterator *iterator, spx_job_options job,
                                   const spx_instance **out, size_t *out_count) {
    *out_count = 0;
    while (iterator->next_held == iterator->held.count) {
        if (iterator->next_bin_range == iterator->survey.ranges.count) {
            iterator->next_bin_range = 0;
            return SPX_OK;
        }
        SPX_TRY(grow_more(iterator, job));
    }
    const spx_instance *first = *out = iterator->held.items + iterator->next_held;
    size_t most = SPX_MIN(iterator->held.count - iterator->next_held, (size_t)SPX_GROUP_INSTANCES);
    while (*out_count < most && first[*out_count].kind == first->kind &&
           first[*out_count].variant == first->variant) {
        ++*out_count;
    }
    iterator->next_held += *out_count;
    return SPX_OK;
}
