#include "assets/previews/ground_view.h"

#include "assets/previews/ground.h"
#include "assets/previews/ground_tint.h"
#include "core/base/work_budget.h"

typedef struct tinting {
    const spx_land *land;
    const spx_frame *frame;
    spx_ground_tint *tints;
    const atomic_bool *is_cancelled;
    spx_problem *problem;
} tinting;

static spx_err add_tints(void *user, const spx_instance *instances, size_t count) {
    const tinting *t = user;
    const spx_kind *kinds = t->land->plan->kinds;
    for (const spx_instance *in = instances; count > 0; in++, count--) {
        spx_ground_tint_add(t->tints, t->frame, kinds[in->kind].species,
                            spx_lattice_point(in->x, in->z), (double)in->scale / SPX_SCALE_ONE);
    }
    return spx_work_budget_check(&(spx_work_budget){.is_cancelled = t->is_cancelled}, t->problem);
}

static spx_err find_tints_and_soil(tinting *t, const spx_tile_store *store, float *soil) {
    double step_m = t->frame->step_m;
    if (!spx_ground_view_is_grown(step_m)) {
        return spx_ground_tint_estimate(t->tints, t->land, store, t->frame,
                                        spx_ground_tint_crowns(step_m), t->problem);
    }
    spx_sample_def def = {.frame = *t->frame, .sets = SPX_GRASS_BIT, .visit = add_tints, .user = t};
    def.soil = soil;
    def.rects[SPX_SET_GRASS] =
        spx_rect_grow(spx_frame_rect(t->frame), spx_ground_tint_reach_m(step_m));
    return spx_sample_growth(t->land, store, &def, t->problem);
}

spx_err spx_ground_view_draw(const spx_land *land, const spx_tile_store *store,
                             const spx_frame *frame, const atomic_bool *is_cancelled,
                             spx_color *out, spx_problem *problem) {
    size_t count = spx_box_area(frame->squares);
    tinting t = {land, frame, spx_alloc(count, sizeof *t.tints), is_cancelled, problem};
    float *soil = spx_alloc(count, sizeof *soil);
    spx_err err = t.tints && soil ? find_tints_and_soil(&t, store, soil) : spx_no_memory(problem);
    err = err ? err : spx_ground_color(land, store, frame, soil, out, problem);
    for (size_t i = 0; i < count && !err; i++) {
        out[i] = spx_ground_tint_over(t.tints[i], out[i]);
    }
    spx_free(t.tints);
    spx_free(soil);
    return err;
}
