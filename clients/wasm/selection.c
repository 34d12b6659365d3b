#include "selection.h"

#include <stdlib.h>

#include "core/culling/choose_bins.h"

/* By how much a near view's lens may differ. */
static const double ZOOM_SLACK = 1.01;

/* How far a plant's sway, and its shadow, reach from its root, in radii. */
static const double SWAY_RADII = 1.2, SHADOW_RADII = 2;

/* Thinned grass spreads to this many times its width. */
static const double GREATEST_GIRTH = 2;

enum { PICTURE, SHADOWS, KINDS };

/* The view's own, and the limit of depth. */
enum { PLANES = SPX_WEB_PLANES + 1 };

/* A level has no pixels outside these magnifications. */
typedef struct level_span {
    double least, most;
} level_span;

struct spx_web_model {
    uint32_t level_count;
    level_span spans[KINDS][SPX_LOOK_LEVELS];
    double radius_m;
    double impostors_below; /* the magnification under which only they are drawn, or 0 */
    bool casts_shadow;

    /* The runs that the list of impostors last started with, whole. */
    uint32_t *serials;
    uint32_t serial_count, serial_room;
};

/* Lengths count from the eye. */
typedef struct pass {
    const spx_web_view *view;
    uint32_t level_count;
    const level_span *spans;
    spx_web_list *lists;
    double radius_m; /* how far an instance reaches at scale 1 */
    double planes[PLANES][4];
    double least_depth_m; /* an instance that reaches nearer than this is left out */
} pass;

static spx_web_list all_lists[KINDS * SPX_LOOK_LEVELS];

spx_web_model *spx_web_model_create(const spx_look_t *look, double radius_m,
                                    uint32_t ends_in_impostor, uint32_t casts_shadow) {
    spx_web_model model = {look->level_count, .radius_m = radius_m, .casts_shadow = casts_shadow};
    spx_level_range_t range = {.size = sizeof range};
    for (uint32_t i = 0; i < KINDS * model.level_count; i++) {
        uint32_t level = i / KINDS, kind = i % KINDS;
        if (spx_look_get_range(look, level, kind == SHADOWS, &range)) {
            return NULL;
        }
        model.spans[kind][level] =
            (level_span){SPX_MAX(range.own[0], range.shown[0]), range.finer[1]};
        if (kind == PICTURE && ends_in_impostor) {
            model.impostors_below = range.finer[0];
        }
    }
    spx_web_model *made = model.level_count ? malloc(sizeof *made) : NULL;
    return made ? memcpy(made, &model, sizeof model) : NULL;
}

void spx_web_model_destroy(spx_web_model *model) {
    if (model) {
        free(model->serials);
        free(model);
    }
}

static bool reserve(spx_web_list *list, uint32_t more) {
    uint32_t needed = list->count - list->kept + more;
    if (needed <= list->room) {
        return true;
    }
    size_t room = 2 * (size_t)needed;
    spx_web_record *records = realloc(list->records, room * sizeof *records);
    list->records = records ? records : list->records;
    spx_web_extra *extras = records ? realloc(list->extras, room * sizeof *extras) : NULL;
    if (extras) {
        list->extras = extras;
        list->room = (uint32_t)room;
    }
    return extras != NULL;
}

static pass pass_of(const spx_web_model *model, const spx_web_view *view, int kind,
                    double least_depth_m, double most_depth_m) {
    pass p = {view,
              model->level_count,
              model->spans[kind],
              all_lists + (size_t)kind * model->level_count,
              (kind == SHADOWS ? SHADOW_RADII : SWAY_RADII) * model->radius_m,
              .least_depth_m = least_depth_m};
    memcpy(p.planes, view->planes, sizeof view->planes);
    for (int axis = 0; axis < 3; axis++) {
        p.planes[PLANES - 1][axis] = -view->forward[axis];
    }
    p.planes[PLANES - 1][3] = most_depth_m;
    return p;
}

/* The most of the screen's height that a metre this far off takes in any near view. */
static double greatest_metre(const spx_web_view *view, double away_m) {
    double nearest_m = view->is_orthographic ? 1 : SPX_MAX(away_m - view->slack_m, 0.01);
    return view->magnification * ZOOM_SLACK / nearest_m;
}

static double least_metre(const spx_web_view *view, double away_m) {
    double furthest_m = view->is_orthographic ? 1 : away_m + view->slack_m;
    return view->magnification / (ZOOM_SLACK * furthest_m);
}

/* What a run's bounds tell. */
typedef struct survey {
    double metre; /* the greatest in it; 0 if none of it counts */
    int plane_count;
    const double *planes[PLANES]; /* those that some of it lies outside */
} survey;

static survey survey_of(const pass *p, const spx_web_run *run) {
    double ends[2][3], away2 = 0;
    for (int axis = 0; axis < 3; axis++) {
        ends[0][axis] = run->bounds_m[axis] - p->view->eye_m[axis];
        ends[1][axis] = run->bounds_m[axis + 3] - p->view->eye_m[axis];
        double gap_m = spx_clamp(0, ends[0][axis], ends[1][axis]);
        away2 += gap_m * gap_m;
    }
    survey s = {.metre = greatest_metre(p->view, sqrt(away2))};
    if (s.metre * run->greatest_scale <= p->spans[p->level_count - 1].least) {
        return (survey){0};
    }
    double margin_m = p->view->slack_m + run->greatest_scale * p->radius_m;
    for (int k = 0; k < PLANES; k++) {
        const double *plane = p->planes[k];
        double most_m = plane[3], least_m = plane[3];
        for (int axis = 0; axis < 3; axis++) {
            most_m += plane[axis] * ends[plane[axis] > 0][axis];
            least_m += plane[axis] * ends[plane[axis] <= 0][axis];
        }
        if (most_m < -margin_m) {
            return (survey){0};
        }
        if (least_m < 0) { /* never so of an endless far plane, which is not a number */
            s.planes[s.plane_count++] = plane;
        }
    }
    return s;
}

static double dot(const double *a, const double *b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static bool is_seen(const pass *p, const survey *s, const double at_m[3], double margin_m) {
    for (int k = 0; k < s->plane_count; k++) {
        if (dot(s->planes[k], at_m) + s->planes[k][3] < -margin_m) {
            return false;
        }
    }
    return dot(p->view->forward, at_m) - margin_m > p->least_depth_m;
}

/* Whether grass of this rank has thinned away where a metre is this large. */
static bool is_thinned(float rank, double metre) {
    return rank * (SPX_WHOLE_GRASS_METRE * SPX_WHOLE_GRASS_METRE) > metre * metre;
}

static void sift_one(const pass *p, const survey *s, const spx_web_run *run, uint32_t index) {
    const spx_web_view *view = p->view;
    const spx_web_extra *extra = &run->extras[index];
    spx_record record = spx_record_load(run->records[index].bytes);
    double at_m[3] = {extra->corner_x_m - view->eye_m[0] + record.x * (1.0 / SPX_LATTICE),
                      record.y_m - view->eye_m[1],
                      extra->corner_z_m - view->eye_m[2] + record.z * (1.0 / SPX_LATTICE)};
    double scale = record.scale * (1.0 / SPX_SCALE_ONE);
    double radius_m = scale * p->radius_m * (run->is_grass ? GREATEST_GIRTH : 1);
    if (scale * s->metre <= p->spans[p->level_count - 1].least ||
        !is_seen(p, s, at_m, radius_m + view->slack_m)) {
        return;
    }
    double away_m = view->is_orthographic ? 1 : sqrt(dot(at_m, at_m));
    double metre = greatest_metre(view, away_m);
    if (run->is_grass && (away_m > view->grass_reach_m || is_thinned(extra->rank, metre))) {
        return;
    }
    double most = scale * metre, least = scale * least_metre(view, away_m);
    for (uint32_t level = 0; level < p->level_count; level++) {
        if (most > p->spans[level].least && least < p->spans[level].most) {
            spx_web_list *list = &p->lists[level];
            list->records[list->count - list->kept] = run->records[index];
            list->extras[list->count++ - list->kept] = *extra;
        }
    }
}

/* Too cheap to be worth sifting. */
static bool is_all_impostors(const spx_web_run *run, const survey *s, double impostors_below) {
    return s->metre > 0 && !run->is_grass && s->metre * run->greatest_scale <= impostors_below;
}

static bool sift(const pass *p, const spx_web_run *const *runs, uint32_t count,
                 double impostors_below) {
    for (uint32_t r = 0; r < count; r++) {
        const spx_web_run *run = runs[r];
        survey s = survey_of(p, run);
        if (s.metre == 0 || is_all_impostors(run, &s, impostors_below)) {
            continue;
        }
        for (uint32_t level = 0; level < p->level_count; level++) {
            if (!reserve(&p->lists[level], run->count)) {
                return false;
            }
        }
        for (uint32_t i = 0; i < run->count && !is_thinned(run->extras[i].rank, s.metre); i++) {
            sift_one(p, &s, run, i);
        }
    }
    return true;
}

static bool append(spx_web_list *list, const spx_web_run *run) {
    if (!reserve(list, run->count)) {
        return false;
    }
    uint32_t at = list->count - list->kept;
    memcpy(list->records + at, run->records, run->count * sizeof *run->records);
    memcpy(list->extras + at, run->extras, run->count * sizeof *run->extras);
    list->count += run->count;
    return true;
}

/* They come first in their list, where most stay from one view to the next. */
static bool add_impostor_runs(spx_web_model *model, const pass *p, const spx_web_run *const *runs,
                              uint32_t count) {
    if (count > model->serial_room) {
        uint32_t *serials = realloc(model->serials, 2 * sizeof *serials * count);
        if (!serials) {
            return false;
        }
        model->serials = serials;
        model->serial_room = 2 * count;
    }
    spx_web_list *list = &p->lists[p->level_count - 1];
    uint32_t known = model->serial_count;
    model->serial_count = 0;
    for (uint32_t r = 0; r < count && model->impostors_below > 0; r++) {
        survey s = survey_of(p, runs[r]);
        if (!is_all_impostors(runs[r], &s, model->impostors_below)) {
            continue;
        }
        uint32_t at = model->serial_count++;
        if (list->kept == list->count && at < known && model->serials[at] == runs[r]->serial) {
            list->kept = list->count += runs[r]->count;
        } else if (!append(list, runs[r])) {
            return false;
        }
        model->serials[at] = runs[r]->serial;
    }
    return true;
}

/* Those that the nearest cascade needs come first. */
static bool add_casters(const spx_web_model *model, const spx_web_view *view,
                        const spx_web_run *const *runs, uint32_t count) {
    if (!model->casts_shadow || view->far_shadows_m == 0) {
        return true;
    }
    pass near = pass_of(model, view, SHADOWS, -INFINITY, view->near_shadows_m);
    pass far = pass_of(model, view, SHADOWS, view->near_shadows_m, view->far_shadows_m);
    bool is_done = sift(&near, runs, count, 0);
    for (uint32_t level = 0; level < model->level_count; level++) {
        near.lists[level].near_count = near.lists[level].count;
    }
    return is_done && (view->far_shadows_m <= view->near_shadows_m || sift(&far, runs, count, 0));
}

const spx_web_list *spx_web_model_select(spx_web_model *model, const spx_web_view *view,
                                         const spx_web_run *const *runs, uint32_t count) {
    for (spx_web_list *list = all_lists; list < all_lists + SPX_COUNT(all_lists); list++) {
        list->count = list->kept = list->near_count = 0;
    }
    pass picture = pass_of(model, view, PICTURE, -INFINITY, INFINITY);
    if (add_impostor_runs(model, &picture, runs, count) &&
        sift(&picture, runs, count, model->impostors_below) &&
        add_casters(model, view, runs, count)) {
        return all_lists;
    }
    model->serial_count = 0;
    return NULL;
}
