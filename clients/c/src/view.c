#include "view.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/limits.h"
#include "state.h"

#define NO_SLOT UINT32_MAX

typedef struct holding {
    bool is_used;
    bool is_unwanted; /* its drop is to come */
    size_t due;       /* once so many wants have been dealt with */
    bool has_failed;
    bool is_stale; /* the match has changed it since it was loaded */
    spx_place place;
    uint32_t lod;
    uint64_t hash;
    float bounds_m[6]; /* they change with its models, though its bytes do not */
} holding;

struct spx_view_t {
    SPX_ARRAY(holding) slots; /* enough for the wants and the late drops, so polling cannot fail */
    spx_match match;
    const spx_bytes *applied; /* what spx_view_apply_state last gave */
    spx_want *wants;
    size_t want_count;
    bool is_over_budget, owes_ready;
    size_t next_drop, next_want, next_free; /* all before these have been dealt with */
    size_t next_due;                        /* the least `due` of the drops that were passed over */
};

spx_result_t spx_view_create(spx_view_t **out) {
    SPX_REQUIRE(out);
    *out = spx_alloc(1, sizeof **out);
    return *out ? SPX_SUCCESS : spx_refuse_memory();
}

void spx_view_destroy(spx_view_t *view) {
    if (view) {
        spx_free(view->slots.items);
        spx_free(view->wants);
        spx_match_assign(&view->match, (spx_match){0});
        spx_release(view->applied);
        spx_free(view);
    }
}

/* Of pointers to places, or to wants, which start with theirs. */
static int compare_places(const void *one, const void *other) {
    const spx_place *a = *(const spx_place *const *)one, *b = *(const spx_place *const *)other;
    int order = a->z != b->z ? SPX_COMPARE(a->z, b->z) : SPX_COMPARE(a->x, b->x);
    return order ? order : SPX_COMPARE(a->set, b->set);
}

static spx_result_t sort_by_place(spx_want *wants, size_t count, spx_place **out) {
    for (size_t i = 0; i < count; i++) {
        wants[i].slot = NO_SLOT;
        out[i] = &wants[i].place;
    }
    spx_sort(out, count, sizeof *out, compare_places);
    for (size_t i = 1; i < count; i++) {
        if (compare_places(&out[i - 1], &out[i]) == 0) {
            return spx_refuse(SPX_ERROR_DATA,
                              "Bin (%d, %d) is listed twice. Use the list as it was written.",
                              out[i]->x, out[i]->z);
        }
    }
    return SPX_SUCCESS;
}

static void match_slots(spx_view_t *view, spx_place **sorted, size_t count) {
    for (uint32_t slot = 0; slot < view->slots.count; slot++) {
        holding *held = &view->slots.items[slot];
        const spx_place *place = &held->place;
        spx_place **found =
            held->is_used ? bsearch(&place, sorted, count, sizeof *sorted, compare_places) : NULL;
        held->is_unwanted = held->is_used && !found;
        if (found) {
            ((spx_want *)*found)->slot = slot;
        }
    }
}

/* Of pointers to places: by the far bin that covers them, which comes after the rest. */
static int compare_squares(const void *one, const void *other) {
    const spx_place *a = *(const spx_place *const *)one, *b = *(const spx_place *const *)other;
    int order = SPX_COMPARE(a->far_z, b->far_z);
    order = order ? order : SPX_COMPARE(a->far_x, b->far_x);
    return order ? order : SPX_COMPARE(a->set == SPX_SET_FAR, b->set == SPX_SET_FAR);
}

/* Lists, for each far bin and for all the bins that each covers, the last want that is not there in
 * any form. Returns how many. */
static size_t list_last_missing(const spx_view_t *view, spx_place **out) {
    size_t count = 0, kept = 0;
    for (spx_want *want = view->wants; want < view->wants + view->want_count; want++) {
        if (want->slot == NO_SLOT || view->slots.items[want->slot].has_failed) {
            out[count++] = &want->place;
        }
    }
    spx_sort(out, count, sizeof *out, compare_squares);
    for (size_t i = 0; i < count; i++) {
        if (kept == 0 || compare_squares(&out[kept - 1], &out[i]) != 0) {
            out[kept++] = out[i];
        }
        out[kept - 1] = SPX_MAX(out[kept - 1], out[i]);
    }
    return kept;
}

/* Puts off each drop that would leave ground bare, and makes room for the loads meanwhile. */
static void schedule_drops(spx_view_t *view, spx_place **scratch) {
    size_t count = list_last_missing(view, scratch), needed = view->want_count;
    for (size_t slot = 0; slot < view->slots.count; slot++) {
        holding *held = &view->slots.items[slot];
        spx_place other = held->place;
        other.set = other.set == SPX_SET_FAR ? SPX_SET_PLANTS : SPX_SET_FAR;
        const spx_place *key = &other;
        spx_place **last = held->is_unwanted && !held->has_failed
                               ? bsearch(&key, scratch, count, sizeof *scratch, compare_squares)
                               : NULL;
        held->due = last ? (size_t)((spx_want *)*last - view->wants) + 1 : 0;
        needed += last != NULL;
    }
    while (view->slots.count < needed) {
        view->slots.items[view->slots.count++] = (holding){0};
    }
}

static bool is_held(const spx_view_t *view, const spx_want *want) {
    const holding *held = want->slot == NO_SLOT ? NULL : &view->slots.items[want->slot];
    bool is_same = held && !held->has_failed && !held->is_stale && held->hash == want->hash &&
                   held->lod == want->lod;
    for (size_t i = 0; is_same && i < SPX_COUNT(want->bounds_m); i++) {
        is_same = held->bounds_m[i] == want->bounds_m[i];
    }
    return is_same;
}

static void skip_to_next_step(spx_view_t *view) {
    while (view->next_want < view->want_count && is_held(view, &view->wants[view->next_want])) {
        view->next_want++;
    }
    if (view->next_want >= view->next_due) {
        view->next_drop = 0;
        view->next_due = SIZE_MAX;
    }
    for (; view->next_drop < view->slots.count; view->next_drop++) {
        const holding *held = &view->slots.items[view->next_drop];
        if (held->is_unwanted && held->due <= view->next_want) {
            break;
        }
        view->next_due = held->is_unwanted ? SPX_MIN(view->next_due, held->due) : view->next_due;
    }
}

spx_result_t spx_view_want(spx_view_t *view, spx_want *wants, size_t count, bool is_over_budget) {
    spx_place **sorted = spx_alloc(count, sizeof *sorted);
    spx_result_t result = sorted && SPX_RESERVE(&view->slots, count)
                              ? sort_by_place(wants, count, sorted)
                              : spx_refuse_memory();
    if (result == SPX_SUCCESS) {
        match_slots(view, sorted, count);
        spx_free(view->wants);
        *view = (spx_view_t){view->slots, view->match,    view->applied,     wants,
                             count,       is_over_budget, .owes_ready = true};
        schedule_drops(view, sorted);
        skip_to_next_step(view);
    } else {
        spx_free(wants);
    }
    spx_free(sorted);
    return result;
}

spx_place spx_place_of(int32_t x, int32_t z, spx_set set, uint32_t bin_size_m) {
    uint32_t size_m = set == SPX_SET_FAR ? SPX_FAR_BIN_M : bin_size_m;
    return (spx_place){x, z, set, spx_far_index(x, size_m), spx_far_index(z, size_m), size_m};
}

spx_place spx_place_read(const spx_json *bin, uint32_t bin_size_m) {
    const int64_t far = SPX_MAX_COORDINATE_M;
    int32_t x = (int32_t)spx_json_integer(spx_json_need(bin, "x"), -far, far, 0);
    int32_t z = (int32_t)spx_json_integer(spx_json_need(bin, "z"), -far, far, 0);
    spx_set set = (spx_set)spx_json_choice(spx_json_need(bin, "set"), SPX_BIN_SETS, 0);
    return spx_place_of(x, z, set, bin_size_m);
}

static void read_want(const spx_json *bin, uint32_t bin_size_m, spx_want *out) {
    spx_json_object(*bin, NULL);
    out->place = spx_place_read(bin, bin_size_m);
    out->lod = (uint32_t)spx_json_integer(spx_json_need(bin, "lod"), 0, SPX_MAX_LOD, 0);
    out->count = (uint32_t)spx_json_integer(spx_json_need(bin, "count"), 0, UINT32_MAX, 0);
    out->size_bytes = (uint32_t)spx_json_integer(spx_json_need(bin, "bytes"), 0, UINT32_MAX, 0);
    out->hash = spx_document_hash(spx_json_need(bin, "hash"));
    double bounds_m[6] = {0};
    spx_json_numbers(spx_json_at(bin, "bounds"), 6, -FLT_MAX, FLT_MAX, bounds_m);
    for (size_t i = 0; i < SPX_COUNT(bounds_m); i++) {
        out->bounds_m[i] = (float)bounds_m[i];
    }
    snprintf(out->path, sizeof out->path, "%s",
             spx_json_string(spx_json_need(bin, "url"), sizeof out->path - 1, ""));
}

/* Adds the view's wants that lie outside the rect, after the `count` that are there. */
static size_t keep_wants_outside(const spx_view_t *view, spx_rect rect, spx_want *wants,
                                 size_t count) {
    for (size_t i = 0; i < view->want_count; i++) {
        const spx_place *place = &view->wants[i].place;
        spx_box square = spx_box_of_square(place->x, place->z, 0);
        if (!spx_rect_overlaps(spx_box_rect(square, place->size_m), rect)) {
            wants[count++] = view->wants[i];
        }
    }
    return count;
}

spx_result_t spx_view_set_manifest(spx_view_t *view, const void *json, size_t size) {
    SPX_REQUIRE(view);
    SPX_REQUIRE(json);
    spx_problem problem = {0};
    spx_json manifest;
    spx_document_parse(json, size, &manifest, &problem);
    spx_json bins = spx_json_need(&manifest, "bins");
    size_t count = spx_json_array(bins, 0, (size_t)SPX_MAX_MANIFEST_BINS * SPX_SET_COUNT);
    spx_rect rect = spx_json_rect(spx_json_at(&manifest, "rect"), (spx_rect){0});
    bool is_part = !spx_rect_is_empty(rect);
    spx_want *wants = spx_alloc(count + (is_part ? view->want_count : 0), sizeof *wants);
    if (!wants) {
        spx_json_free(&manifest);
        return spx_refuse_memory();
    }
    int64_t bin_size_m = spx_json_integer(spx_json_at(&manifest, "bin_size"), 8, 64, 32);
    SPX_JSON_EACH (bin, &bins) {
        read_want(&bin, (uint32_t)bin_size_m, &wants[bin.index]);
    }
    bool is_over_budget = spx_json_bool(spx_json_at(&manifest, "over_budget"), false);
    spx_json_free(&manifest);
    if (problem.code) {
        spx_free(wants);
        return spx_refuse_problem(SPX_ERROR_DATA, "The manifest", &problem);
    }
    count = is_part ? keep_wants_outside(view, rect, wants, count) : count;
    return spx_view_want(view, wants, count, is_over_budget);
}

uint32_t spx_view_next_type(const spx_view_t *view) {
    if (view->next_drop < view->slots.count) {
        return SPX_EVENT_DROP;
    }
    if (view->next_want < view->want_count) {
        return SPX_EVENT_LOAD;
    }
    return view->owes_ready ? SPX_EVENT_VIEW_READY : 0;
}

const spx_want *spx_view_next_load(const spx_view_t *view, size_t *cursor) {
    for (*cursor = SPX_MAX(*cursor, view->next_want); *cursor < view->want_count;) {
        const spx_want *want = &view->wants[(*cursor)++];
        if (!is_held(view, want)) {
            return want;
        }
    }
    return NULL;
}

static spx_event_t event_of(const spx_view_t *view, uint32_t type, size_t slot) {
    const holding *held = &view->slots.items[slot];
    return (spx_event_t){.type = type,
                         .slot = (uint32_t)slot,
                         .x = held->place.x,
                         .z = held->place.z,
                         .set = held->place.set,
                         .lod = held->lod,
                         .hash = held->hash,
                         .far_x = held->place.far_x,
                         .far_z = held->place.far_z};
}

static spx_event_t take_drop(spx_view_t *view) {
    spx_event_t event = event_of(view, SPX_EVENT_DROP, view->next_drop);
    view->slots.items[view->next_drop] = (holding){0};
    return event;
}

static spx_event_t take_load(spx_view_t *view) {
    spx_want *want = &view->wants[view->next_want++];
    for (; want->slot == NO_SLOT; view->next_free++) {
        if (!view->slots.items[view->next_free].is_used) {
            want->slot = (uint32_t)view->next_free;
        }
    }
    view->slots.items[want->slot] =
        (holding){.is_used = true, .place = want->place, .lod = want->lod, .hash = want->hash};
    memcpy(view->slots.items[want->slot].bounds_m, want->bounds_m, sizeof want->bounds_m);
    spx_event_t event = event_of(view, SPX_EVENT_LOAD, want->slot);
    event.count = want->count;
    event.path = want->path;
    memcpy(event.bounds_m, want->bounds_m, sizeof event.bounds_m);
    return event;
}

static spx_event_t take_ready(spx_view_t *view) {
    uint64_t count = 0;
    for (size_t i = 0; i < view->want_count; i++) {
        count += view->wants[i].count;
    }
    view->owes_ready = false;
    return (spx_event_t){.type = SPX_EVENT_VIEW_READY,
                         .count = (uint32_t)SPX_MIN(count, UINT32_MAX),
                         .over_budget = view->is_over_budget};
}

int32_t spx_view_poll(spx_view_t *view, spx_event_t *out) {
    uint32_t type = view && !spx_struct_check(out) ? spx_view_next_type(view) : 0;
    if (!type) {
        return 0;
    }
    spx_event_t event = type == SPX_EVENT_DROP   ? take_drop(view)
                        : type == SPX_EVENT_LOAD ? take_load(view)
                                                 : take_ready(view);
    skip_to_next_step(view);
    spx_struct_give(out, &event, sizeof event);
    return 1;
}

spx_result_t spx_view_retry(spx_view_t *view, uint32_t slot) {
    SPX_REQUIRE(view);
    if (slot >= view->slots.count || !view->slots.items[slot].is_used) {
        return spx_refuse(SPX_ERROR_ARGUMENT, "Slot %u holds no bin. Give that of a load.", slot);
    }
    view->slots.items[slot].has_failed = true;
    return SPX_SUCCESS;
}

void spx_view_amend(spx_view_t *view, uint32_t slot, uint64_t hash) {
    view->slots.items[slot].hash = hash;
}

spx_match spx_view_match(const spx_view_t *view) {
    return view->match;
}

void spx_view_set_match(spx_view_t *view, spx_match match) {
    if (match.state == view->match.state && match.species == view->match.species) {
        return;
    }
    bool has_stale = false;
    for (size_t slot = 0; slot < view->slots.count; slot++) {
        holding *held = &view->slots.items[slot];
        const spx_place *p = &held->place;
        if (held->is_used && spx_match_bin_hash(match, p->x, p->z, p->size_m, p->set) !=
                                 spx_match_bin_hash(view->match, p->x, p->z, p->size_m, p->set)) {
            held->is_stale = has_stale = true;
        }
    }
    spx_match_assign(&view->match, match);
    if (has_stale) {
        view->next_want = 0;
        view->owes_ready = true;
        skip_to_next_step(view);
    }
}

spx_result_t spx_view_set_scene(spx_view_t *view, const void *json, size_t size) {
    SPX_REQUIRE(view);
    SPX_REQUIRE(json);
    const spx_species_table *species;
    SPX_PASS(spx_species_table_parse(json, size, &species));
    spx_view_set_match(view, (spx_match){view->match.state, species});
    spx_release(species);
    return SPX_SUCCESS;
}

spx_result_t spx_view_set_state(spx_view_t *view, const spx_state_t *state) {
    SPX_REQUIRE(view);
    if (!view->match.species) {
        return spx_refuse(SPX_ERROR_ARGUMENT,
                          "The view knows no species. Call spx_view_set_scene first.");
    }
    spx_view_set_match(view, (spx_match){state ? state->now : NULL, view->match.species});
    return SPX_SUCCESS;
}

spx_result_t spx_view_apply_state(spx_view_t *view, const void *data, size_t size,
                                  const void **out_data, size_t *out_size) {
    SPX_REQUIRE(view);
    SPX_REQUIRE(data);
    SPX_REQUIRE(out_data);
    SPX_REQUIRE(out_size);
    const spx_bytes *applied;
    SPX_PASS(spx_match_apply_to_bytes(view->match, data, size, &applied));
    if (applied) {
        spx_release(view->applied);
        view->applied = applied;
    }
    *out_data = applied ? applied->data : data;
    *out_size = applied ? applied->size : size;
    return SPX_SUCCESS;
}
