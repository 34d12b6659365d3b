#include "server/service/instance_iterator.h"

/* How much is grown at once, unless one block alone has more. */
enum { MOST_PARCELS = 64, MOST_INSTANCES = 1 << 20 };

/* The crops of some parcels. One worker adds to each list. */
typedef struct reaping {
    SPX_ARRAY(const spx_crop *) crops[MOST_PARCELS];
    size_t count;
} reaping;

spx_err spx_roster_survey(spx_roster *roster, spx_problem *problem) {
    const spx_land *land = &roster->view->scene->land;
    spx_survey_def def = {spx_land_bins_of(land, roster->rect), roster->sets, true,
                          .max_parcels = SIZE_MAX};
    return spx_survey_land(land, &def, &roster->survey, problem);
}

void spx_roster_free(spx_roster *roster) {
    spx_free(roster->survey.parcels.items);
    spx_free(roster->held.items);
}

static size_t count_next_parcels(const spx_roster *roster) {
    const spx_land *land = &roster->view->scene->land;
    size_t left = roster->survey.parcels.count - roster->next_parcel, count = 0;
    for (double instances = 0; count < SPX_MIN(left, (size_t)MOST_PARCELS); count++) {
        spx_parcel parcel = roster->survey.parcels.items[roster->next_parcel + count];
        spx_rect rect = spx_box_rect(parcel.bins, spx_land_bin_size_m(land));
        for (int set = 0; set < SPX_SET_COUNT; set++) {
            instances += parcel.sets >> set & 1 ? spx_land_estimate(land, rect, (spx_set)set) : 0;
        }
        if (count > 0 && instances > MOST_INSTANCES) {
            break;
        }
    }
    return count;
}

static spx_err keep_crop(void *user, size_t parcel, const spx_crop *crop, spx_problem *problem) {
    reaping *r = user;
    if (!SPX_PUSH(&r->crops[parcel], crop)) {
        return spx_no_memory(problem);
    }
    spx_retain(crop);
    return SPX_OK;
}

/* Advances the place of each wanted instance's kind and variant, and with `out` puts it there. */
static void deal(const spx_roster *roster, const reaping *r, size_t *places, spx_instance *out) {
    spx_box box = spx_rect_lattice(roster->rect);
    for (size_t parcel = 0; parcel < r->count; parcel++) {
        for (size_t i = 0; i < r->crops[parcel].count; i++) {
            spx_crop_reader reader = {roster->view->scene->land.plan,
                                      .crop = r->crops[parcel].items[i]};
            for (spx_instance one; spx_crop_read(&reader, &one);) {
                if (!roster->wants_kind[one.kind] || !spx_box_has(box, one.x, one.z)) {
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
static spx_err hold(spx_roster *roster, const reaping *r, spx_problem *problem) {
    size_t count = roster->view->scene->land.plan->kind_count * SPX_MAX_VARIANTS, total = 0;
    size_t *places = spx_alloc(count, sizeof *places);
    if (!places) {
        return spx_no_memory(problem);
    }
    deal(roster, r, places, NULL);
    for (size_t i = 0; i < count; i++) {
        total += places[i];
        places[i] = total - places[i];
    }
    bool has_room = SPX_RESERVE(&roster->held, total);
    if (has_room) {
        deal(roster, r, places, roster->held.items);
        roster->held.count = total;
    }
    spx_free(places);
    return has_room ? SPX_OK : spx_no_memory(problem);
}

static spx_err grow_more(spx_roster *roster, spx_errand errand) {
    reaping r = {.count = count_next_parcels(roster)};
    spx_err err =
        spx_view_grow(roster->view, errand, roster->survey.parcels.items + roster->next_parcel,
                      r.count, keep_crop, &r);
    roster->next_parcel += r.count;
    roster->held.count = roster->next_held = 0;
    err = err ? err : hold(roster, &r, errand.problem);
    for (size_t parcel = 0; parcel < r.count; parcel++) {
        for (size_t i = 0; i < r.crops[parcel].count; i++) {
            spx_release(r.crops[parcel].items[i]);
        }
        spx_free(r.crops[parcel].items);
    }
    return err;
}

spx_err spx_roster_next(spx_roster *roster, spx_errand errand, const spx_instance **out,
                        size_t *out_count) {
    *out_count = 0;
    while (roster->next_held == roster->held.count) {
        if (roster->next_parcel == roster->survey.parcels.count) {
            roster->next_parcel = 0;
            return SPX_OK;
        }
        SPX_TRY(grow_more(roster, errand));
    }
    const spx_instance *first = *out = roster->held.items + roster->next_held;
    size_t most = SPX_MIN(roster->held.count - roster->next_held, (size_t)SPX_GROUP_INSTANCES);
    while (*out_count < most && first[*out_count].kind == first->kind &&
           first[*out_count].variant == first->variant) {
        ++*out_count;
    }
    roster->next_held += *out_count;
    return SPX_OK;
}
