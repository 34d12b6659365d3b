/* GET S/instances: instances as JSON, for scripts and gameplay.
 *
 * A list is made of runs. By `rect`, each block is a run, in the order of its buffers. By `near`,
 * the whole circle is one run, nearest first. A page's cursor is a run and a place in it. A page
 * ends early once it has searched the limit search_instances. */
#include <stdio.h>
#include <stdlib.h>

#include "api/filter.h"
#include "api/handlers.h"
#include "api/page.h"
#include "api/query.h"
#include "base/json_write.h"
#include "scene/objects.h"
#include "service/growth.h"

enum { INSTANCES_A_PAGE = 1000, JSON_BYTES_AN_INSTANCE = 300 };
enum { SORTING_COST = 4 }; /* in instances grown */

typedef struct search {
    const spx_plan *plan;
    spx_box box;
    bool is_near;
    spx_point centre;
    double radius_m;
    spx_filter filter;

    pthread_mutex_t lock;
    spx_instances found;
} search;

static double distance_m(const search *s, const spx_instance *instance) {
    spx_point at = spx_lattice_point(instance->x, instance->z);
    return sqrt((at.x - s->centre.x) * (at.x - s->centre.x) +
                (at.z - s->centre.z) * (at.z - s->centre.z));
}

static spx_err read_search(spx_call *call, search *s) {
    const spx_land *land = &call->view->scene->land;
    *s = (search){.plan = land->plan};
    spx_rect rect = spx_param_rect(call, "rect", land->rect);
    s->is_near = spx_param_point(call, "near", &s->centre);
    s->radius_m = spx_param_number(call, "radius", 0, SPX_MAX_SCENE_SIDE_M, -1);
    if (s->is_near != (s->radius_m >= 0) || (s->is_near && spx_param(call, "rect"))) {
        spx_problem_set(&call->problem, SPX_ERR_INVALID_PARAMETER,
                        "Give either 'rect', or 'near' with 'radius'.");
    }
    s->box = spx_rect_lattice(
        s->is_near ? spx_rect_around(s->centre, s->radius_m + 1.0 / SPX_LATTICE) : rect);
    return spx_filter_read(call, &s->filter);
}

static spx_err collect(void *user, size_t parcel, const spx_crop *crop, spx_problem *problem) {
    search *s = user;
    (void)parcel;
    pthread_mutex_lock(&s->lock);
    bool done = SPX_RESERVE(&s->found, crop->counts[0]);
    spx_crop_reader reader = {s->plan, .crop = crop};
    for (spx_instance instance; done && spx_crop_read(&reader, &instance);) {
        if (s->filter.wants_kind[instance.kind] && spx_box_has(s->box, instance.x, instance.z) &&
            (!s->is_near || distance_m(s, &instance) <= s->radius_m)) {
            s->found.items[s->found.count++] = instance;
        }
    }
    pthread_mutex_unlock(&s->lock);
    return done ? SPX_OK : spx_no_memory(problem);
}

typedef struct ranked {
    double distance_m;
    spx_instance instance;
} ranked;

static int compare_ranked(const void *one, const void *other) {
    const ranked *a = one, *b = other;
    int order = SPX_COMPARE(a->distance_m, b->distance_m);
    order = order ? order : SPX_COMPARE(a->instance.z, b->instance.z);
    order = order ? order : SPX_COMPARE(a->instance.x, b->instance.x);
    return order ? order : SPX_COMPARE(a->instance.kind, b->instance.kind);
}

static spx_err sort_by_distance(search *s, spx_problem *problem) {
    ranked *order = spx_alloc(s->found.count, sizeof *order);
    if (!order) {
        return spx_no_memory(problem);
    }
    for (size_t i = 0; i < s->found.count; i++) {
        order[i] = (ranked){distance_m(s, &s->found.items[i]), s->found.items[i]};
    }
    spx_sort(order, s->found.count, sizeof *order, compare_ranked);
    for (size_t i = 0; i < s->found.count; i++) {
        s->found.items[i] = order[i].instance;
    }
    spx_free(order);
    return SPX_OK;
}

/* Three decimals tell any two of a byte's values apart. */
static double rounded(double value) {
    return floor(value * 1000 + 0.5) / 1000;
}

static void write_instance(spx_call *call, const search *s, const spx_instance *instance) {
    spx_buffer *out = &call->out;
    const spx_kind *kind = &s->plan->kinds[instance->kind];
    spx_point at = spx_lattice_point(instance->x, instance->z);
    double up_x = (double)instance->up_x / SPX_UP_ONE, up_z = (double)instance->up_z / SPX_UP_ONE;
    double up_y = sqrt(SPX_MAX(1 - up_x * up_x - up_z * up_z, 0));
    spx_put_object(out, NULL);
    spx_put_string(out, "id", spx_instance_id_of(kind->key, instance->x, instance->z).text);
    spx_put_string(out, "species", kind->key);
    spx_put_numbers(out, "position", (const double[]){at.x, instance->y_m, at.z}, 3);
    spx_put_number(out, "yaw", instance->yaw * (360.0 / 65536));
    spx_put_number(out, "scale", (double)instance->scale / SPX_SCALE_ONE);
    spx_put_numbers(out, "up", (const double[]){rounded(up_x), rounded(up_y), rounded(up_z)}, 3);
    spx_put_integer(out, "variant", instance->variant);
    spx_put_number(out, "vigour", rounded((double)instance->vigour / UINT8_MAX));
    spx_put_number(out, "phase", rounded((double)instance->phase / UINT8_MAX));
    spx_put_bool(out, "solid", kind->species->solid);
    const spx_object *placed =
        spx_scene_placed_at(call->view->scene, kind->key, instance->x, instance->z);
    if (placed) {
        spx_put_string(out, "object", placed->id);
    }
    if (s->is_near) {
        spx_put_number(out, "distance", distance_m(s, instance));
    }
    spx_end_object(out);
}

static spx_err weigh_search(spx_call *call, const search *s, const spx_survey *survey,
                            spx_page page) {
    double searched = SPX_MIN(survey->instances, SPX_LIMIT(SEARCH_INSTANCES));
    double held =
        s->is_near ? searched : survey->instances / SPX_MAX((double)survey->parcels.count, 1);
    double bytes = held * (double)(sizeof(spx_instance) + (s->is_near ? 2 * sizeof(ranked) : 0)) +
                   SPX_MIN(searched, (double)page.limit) * JSON_BYTES_AN_INSTANCE;
    SPX_TRY(spx_call_weigh(call, searched * (s->is_near ? SORTING_COST : 1)));
    return spx_allowance_take(&call->allowance, (size_t)bytes, &call->problem);
}

static spx_err write_page(spx_call *call, search *s, const spx_survey *survey, spx_page page) {
    if (s->is_near && survey->instances > SPX_LIMIT(SEARCH_INSTANCES)) {
        return SPX_FAIL(
            &call->problem, LIMIT_EXCEEDED,
            "That circle may hold %.0f instances, too many to sort by distance (the limit "
            "search_instances is %d). "
            "Give a 'radius' under %.0f m, or page through a 'rect'.",
            survey->instances, SPX_LIMIT(SEARCH_INSTANCES),
            floor(s->radius_m * sqrt(SPX_LIMIT(SEARCH_INSTANCES) / survey->instances) * 0.9));
    }
    SPX_TRY(weigh_search(call, s, survey, page));
    char *end;
    size_t run = strtoull(page.cursor, &end, 10), place = *end ? strtoull(end + 1, NULL, 10) : 0;
    size_t parcels = survey->parcels.count, runs = s->is_near ? parcels > 0 : parcels;
    spx_call_begin_document(call, call->view);
    spx_put_array(&call->out, "instances");
    for (double searched = 0; run < runs && searched < SPX_LIMIT(SEARCH_INSTANCES);
         run++, place = 0) {
        s->found.count = 0;
        SPX_TRY(spx_view_grow(call->view, spx_call_errand(call, 0), survey->parcels.items + run,
                              s->is_near ? parcels : 1, collect, s));
        SPX_TRY(s->is_near ? sort_by_distance(s, &call->problem) : SPX_OK);
        for (; place < s->found.count && page.limit > 0; place++, page.limit--) {
            write_instance(call, s, &s->found.items[place]);
        }
        if (place < s->found.count) {
            break;
        }
        searched += survey->instances / (double)runs;
    }
    char cursor[48];
    snprintf(cursor, sizeof cursor, "%zu.%zu", run, place);
    return spx_page_end(call, run < runs ? cursor : NULL);
}

spx_err spx_get_instances(spx_call *call) {
    spx_page page;
    search s;
    SPX_TRY(spx_page_read(call, INSTANCES_A_PAGE, &page));
    SPX_TRY(read_search(call, &s));
    const spx_land *land = &call->view->scene->land;
    spx_survey_def def = {spx_land_bins_of(land, spx_box_rect(s.box, 1.0 / SPX_LATTICE)),
                          s.filter.sets, true, .max_parcels = SIZE_MAX};
    spx_survey survey;
    pthread_mutex_init(&s.lock, NULL);
    if (spx_survey_land(land, &def, &survey, &call->problem) == SPX_OK) {
        write_page(call, &s, &survey, page);
    }
    pthread_mutex_destroy(&s.lock);
    spx_free(survey.parcels.items);
    spx_free(s.found.items);
    return call->problem.code;
}
