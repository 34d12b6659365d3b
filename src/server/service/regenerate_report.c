#include "server/service/regenerate_report.h"

#include <string.h>

#include "core/ecology/explain.h"
#include "platform/libuv.h"

spx_err spx_report_check(const spx_land *land, spx_rect rect, spx_sets sets, spx_problem *problem) {
    rect = spx_rect_clip(rect, land->rect);
    double instances = 0;
    for (int set = 0; set < SPX_SET_COUNT && !spx_rect_is_empty(rect); set++) {
        instances += sets >> set & 1 ? spx_land_estimate(land, rect, (spx_set)set) : 0;
    }
    if (instances > SPX_LIMIT(REGENERATE_INSTANCES)) {
        double area_m2 = (rect.x1 - rect.x0) * (rect.z1 - rect.z0);
        return SPX_FAIL(
            problem, LIMIT_EXCEEDED,
            "That may build %.0f instances (the limit regenerate_instances is %d). Give a "
            "'rect' of about %.0f m a side, or \"sets\": [\"plants\"].",
            instances, SPX_LIMIT(REGENERATE_INSTANCES),
            floor(sqrt(area_m2 * SPX_LIMIT(REGENERATE_INSTANCES) / instances) * 0.95));
    }
    return SPX_OK;
}

typedef struct reporting {
    const spx_report_def *def;
    spx_box box; /* the rect, on the lattice */
    bool has_changed;
    const atomic_bool *is_cancelled;
    spx_survey survey;
    uint16_t *kinds_after; /* for each kind before; UINT16_MAX if it is gone */

    uv_mutex_t lock; /* over the rest */
    spx_report *report;
    size_t blocks_done;
} reporting;

/* Any two instances of a bin differ in this, and one that stays keeps it. */
static uint64_t identity(uint16_t kind, const spx_instance *instance) {
    return (uint64_t)kind << 32 | (uint64_t)(uint16_t)instance->x << 16 | (uint16_t)instance->z;
}

static bool read_within(const reporting *r, spx_packed_bin_reader *reader, spx_instance *out) {
    while (spx_packed_bin_read(reader, out)) {
        if (spx_box_has(r->box, out->x, out->z)) {
            return true;
        }
    }
    return false;
}

/* Of the instances in the rect. */
typedef struct tally {
    uint64_t before, after, common;
} tally;

/* Finds those that both packed bins hold through an open hash set of the first's. */
static bool compare_packed_bins(const reporting *r, const spx_packed_bin *before,
                                const spx_packed_bin *after, tally *out) {
    size_t mask = 15;
    while (mask < 2 * (size_t)before->counts[0]) {
        mask = 2 * mask + 1;
    }
    uint64_t *slots = spx_alloc(mask + 1, sizeof *slots);
    spx_packed_bin_reader readers[] = {{r->def->before->scene->land.plan, .packed = before},
                                       {r->def->after->scene->land.plan, .packed = after}};
    for (int side = 0; side < 2 && slots; side++) {
        for (spx_instance instance; read_within(r, &readers[side], &instance);) {
            uint64_t id =
                1 + identity(side ? instance.kind : r->kinds_after[instance.kind], &instance);
            size_t slot = spx_hash_mix(id) & mask;
            while (slots[slot] && slots[slot] != id) {
                slot = (slot + 1) & mask;
            }
            *(side ? &out->after : &out->before) += 1;
            out->common += side && slots[slot];
            slots[slot] = side ? slots[slot] : id;
        }
    }
    spx_free(slots);
    return slots != NULL;
}

/* With the lock held. A bin that the rect cuts is counted instance by instance, so that a report
 * does not depend on the bin size. */
static void count_packed_bin(const reporting *r, const spx_packed_bin *packed) {
    const spx_land *land = &r->def->after->scene->land;
    const spx_bin_header *header = &packed->bin.header;
    spx_report *report = r->report;
    spx_box box = spx_land_bins_box(land, spx_box_of_square(header->x, header->z, 0));
    if (!spx_box_covers(r->box, box)) {
        spx_packed_bin_reader reader = {land->plan, .packed = packed};
        for (spx_instance instance; read_within(r, &reader, &instance);) {
            report->digest += spx_instance_digest(land->plan, &instance);
            report->counts[instance.kind]++;
            report->instances++;
        }
        return;
    }
    report->digest += packed->digest;
    report->instances += header->count;
    for (uint32_t i = 0; i < header->batch_count; i++) {
        spx_batch batch = spx_bin_batch(&packed->bin, i);
        report->counts[spx_plan_kind(land->plan, batch.key)] += batch.count;
    }
}

static spx_err add_packed_bin(reporting *r, const spx_packed_bin *before,
                              const spx_packed_bin *after, spx_problem *problem) {
    bool differs = before && before->hash != after->hash;
    tally changes = {0};
    if (differs && r->def->counts_changes && !compare_packed_bins(r, before, after, &changes)) {
        return spx_no_memory(problem);
    }
    spx_report *report = r->report;
    uv_mutex_lock(&r->lock);
    count_packed_bin(r, after);
    report->bins += after->counts[0] > 0;
    report->changed_bins += differs;
    report->added += changes.after - changes.common;
    report->removed += changes.before - changes.common;
    uv_mutex_unlock(&r->lock);
    return SPX_OK;
}

static bool until_removal(void *user, const spx_object *object) {
    (void)user;
    return object->role != SPX_OBJECT_REMOVAL || object->is_pinned;
}

static bool add_unmet(void *user, const spx_object *removal) {
    reporting *r = user;
    uv_mutex_lock(&r->lock);
    bool done = SPX_PUSH(&r->report->unmet_removals, removal);
    uv_mutex_unlock(&r->lock);
    return done;
}

static bool has_removal(const spx_land *land, spx_rect rect) {
    return !spx_object_set_visit(land->objects, rect, until_removal, NULL);
}

static spx_err report_block(void *user, size_t item, spx_problem *problem) {
    reporting *r = user;
    const spx_report_def *def = r->def;
    const spx_bin_range *range = &r->survey.ranges.items[item];
    spx_block before = {0}, after;
    spx_err err = spx_world_grow_block(def->after, SPX_USE_PASSING, r->is_cancelled, range, 1,
                                       &after, problem);
    if (!err && r->has_changed) {
        err = spx_world_grow_block(def->before, SPX_USE_PASSING, r->is_cancelled, range, 1, &before,
                                   problem);
    }
    for (size_t i = 0; i < SPX_COUNT(after.packed_bins) && !err; i++) {
        err = after.packed_bins[i]
                  ? add_packed_bin(r, before.packed_bins[i], after.packed_bins[i], problem)
                  : SPX_OK;
    }
    spx_block_release(&before);
    spx_block_release(&after);
    SPX_TRY(err);

    const spx_land *land = &def->after->scene->land;
    spx_box box = spx_box_clip(spx_land_bins_box(land, range->bins), r->box);
    if (has_removal(land, spx_box_rect(box, 1.0 / SPX_LATTICE))) {
        SPX_TRY(spx_removals_check(land, def->after->tiles, box, add_unmet, r, problem));
    }
    uv_mutex_lock(&r->lock);
    r->blocks_done++;
    if (def->on_progress) {
        def->on_progress(def->user, r->blocks_done, r->survey.ranges.count, r->report->instances);
    }
    uv_mutex_unlock(&r->lock);
    return SPX_OK;
}

/* A block is also wanted for what grew there before, and for removals that may have lost their
 * plants. */
static spx_sets also_wanted(void *user, spx_rect rect, spx_sets sets) {
    const reporting *r = user;
    if (has_removal(&r->def->after->scene->land, rect)) {
        return sets;
    }
    for (int set = 0; set < SPX_SET_COUNT; set++) {
        if (!r->has_changed ||
            spx_land_estimate(&r->def->before->scene->land, rect, (spx_set)set) == 0) {
            sets &= ~(1u << set);
        }
    }
    return sets;
}

static spx_err make(reporting *r, spx_job_options job) {
    const spx_report_def *def = r->def;
    const spx_land *land = &def->after->scene->land;
    const spx_plan *old = def->before->scene->land.plan;
    r->has_changed = !spx_digest_equal(old->digest, land->plan->digest);
    r->report->counts = spx_alloc(land->plan->kind_count, sizeof *r->report->counts);
    r->kinds_after = spx_alloc(old->kind_count, sizeof *r->kinds_after);
    if (!r->report->counts || !r->kinds_after) {
        return spx_no_memory(job.problem);
    }
    for (size_t i = 0; i < old->kind_count; i++) {
        r->kinds_after[i] = (uint16_t)spx_plan_kind(land->plan, old->kinds[i].key);
    }
    spx_survey_def survey = {spx_land_bins_of(land, def->rect),
                             def->sets,
                             true,
                             SIZE_MAX,
                             .insist = also_wanted,
                             .user = r};
    SPX_TRY(spx_survey_land(land, &survey, &r->survey, job.problem));
    if (def->on_progress) {
        def->on_progress(def->user, 0, r->survey.ranges.count, 0);
    }
    SPX_TRY(spx_world_run(def->after, job, r->survey.ranges.count, report_block, r));
    spx_objects_sort(r->report->unmet_removals.items, r->report->unmet_removals.count);
    return SPX_OK;
}

spx_err spx_report_make(const spx_report_def *def, spx_job_options job, spx_report *out) {
    *out = (spx_report){0};
    reporting r = {.def = def,
                   .box = spx_rect_lattice(def->rect),
                   .is_cancelled = job.is_cancelled,
                   .report = out};
    uv_mutex_init(&r.lock);
    spx_err err = make(&r, job);
    uv_mutex_destroy(&r.lock);
    spx_free(r.survey.ranges.items);
    spx_free(r.kinds_after);
    return err;
}

void spx_report_free(spx_report *report) {
    spx_free(report->counts);
    spx_free(report->unmet_removals.items);
    *report = (spx_report){0};
}
