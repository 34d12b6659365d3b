#include "world/feed.h"

#include "state.h"
#include "view.h"

/* The task's own until `is_done`, and the feed's from then on. */
typedef struct spx_feed_step {
    spx_shared shared;
    const spx_memory_world *world;
    spx_culling culling;
    const spx_camera_view *before, *after;
    spx_want *wants; /* one for each buffer of `after`, or NULL for want of memory */
    spx_problem problem;
    atomic_bool is_cancelled, is_done;
} step;

static void destroy_step(void *self) {
    const step *s = self;
    spx_free(s->wants);
    spx_release(s->before);
    spx_release(s->after);
    spx_release(s->world);
}

static spx_want *list_wants(const spx_camera_view *seen) {
    spx_want *wants = spx_alloc(seen->buffers.count, sizeof *wants);
    for (size_t i = 0; wants && i < seen->buffers.count; i++) {
        const spx_packed_bin *buffer = seen->buffers.items[i].packed;
        const spx_bin_header *header = &buffer->bin.header;
        wants[i] =
            (spx_want){.place = spx_place_of(header->x, header->z, header->set, header->size_m),
                       .lod = header->lod,
                       .count = header->count,
                       .hash = buffer->hash};
        memcpy(wants[i].bounds_m, seen->buffers.items[i].bounds, sizeof wants[i].bounds_m);
    }
    return wants;
}

static void run_step(void *argument) {
    step *s = argument;
    spx_job_options job = {.is_cancelled = &s->is_cancelled, .problem = &s->problem};
    spx_camera_view_step(&s->world->world, job, &s->culling, s->before, &s->after);
    s->wants = s->after ? list_wants(s->after) : NULL;
    atomic_store(&s->is_done, true);
    spx_release(s);
}

/* Without the memory, it stays behind, and so tries again at the next call. */
static void start_step(spx_feed *feed, const spx_memory_world *world) {
    step *s = spx_shared_new(sizeof *s, destroy_step);
    if (!s) {
        return;
    }
    s->world = spx_retain(world);
    s->culling = feed->camera.culling;
    s->before = spx_retain(feed->seen);
    feed->step = spx_retain(s);
    feed->is_behind = !spx_tasks_submit(feed->tasks, run_step, s);
    if (feed->is_behind) {
        spx_release(feed->step);
        spx_release(s);
        feed->step = NULL;
    }
}

static void finish_step(spx_feed *feed) {
    step *s = feed->step;
    if (s->after && (!s->wants || spx_view_want(feed->view, s->wants, s->after->buffers.count,
                                                s->after->is_over_budget))) {
        spx_no_memory(&s->problem);
    }
    s->wants = NULL; /* the view has taken them over */
    if (!s->problem.code) {
        spx_release(feed->seen);
        feed->seen = spx_retain(s->after);
        feed->is_behind |= !feed->seen->is_whole;
    }
    /* A camera that goes on moving is told once, and again when it comes to rest. */
    feed->owes_refusal =
        s->problem.code && (feed->owes_refusal || !feed->refusal.code || !feed->is_behind);
    feed->refusal = s->problem;
    feed->step = NULL;
    spx_release(s);
}

static void advance(spx_feed *feed, const spx_memory_world *world) {
    if (feed->step && atomic_load(&feed->step->is_done)) {
        finish_step(feed);
    }
    if (!feed->step && feed->is_behind) {
        start_step(feed, world);
    }
}

spx_result_t spx_feed_open(spx_feed *feed, spx_tasks *tasks) {
    feed->tasks = tasks;
    return spx_view_create(&feed->view);
}

void spx_feed_close(spx_feed *feed) {
    if (feed->step) {
        atomic_store(&feed->step->is_cancelled, true);
    }
    spx_release(feed->step);
    spx_release(feed->seen);
    spx_release(feed->shown);
    spx_view_destroy(feed->view);
}

spx_result_t spx_feed_set_camera(spx_feed *feed, const spx_memory_world *world,
                                 const spx_camera_t *camera) {
    spx_checked_camera checked;
    SPX_PASS(spx_camera_check(camera, &checked));
    /* A camera that was refused for want of memory may fare better now. */
    bool retries = feed->refusal.code == SPX_ERR_NO_MEMORY && !feed->owes_refusal && !feed->step;
    feed->is_behind |= retries || strcmp(checked.request, feed->camera.request) != 0;
    feed->camera = checked;
    advance(feed, world);
    return SPX_SUCCESS;
}

void spx_feed_refresh(spx_feed *feed, const spx_memory_world *world) {
    feed->is_behind = *feed->camera.request != '\0';
    advance(feed, world);
}

bool spx_feed_poll(spx_feed *feed, const spx_memory_world *world, spx_event_t *out) {
    spx_release(feed->shown);
    feed->shown = NULL;
    advance(feed, world);
    *out = (spx_event_t){.size = sizeof *out};
    if (feed->owes_refusal) {
        feed->owes_refusal = false;
        feed->told = feed->refusal;
        out->type = SPX_EVENT_VIEW_REFUSED;
        out->status = (uint32_t)spx_err_status(feed->told.code);
        out->data = feed->told.detail;
        out->data_size = (uint32_t)strlen(feed->told.detail);
        return true;
    }
    uint32_t type = spx_view_next_type(feed->view);
    if (type == SPX_EVENT_VIEW_READY && (feed->step || feed->is_behind || feed->refusal.code)) {
        return false;
    }
    size_t after = 0;
    const spx_bytes *applied = NULL;
    if (type == SPX_EVENT_LOAD && spx_view_next_load(feed->view, &after)) {
        const spx_packed_bin *packed = feed->seen->buffers.items[after - 1].packed;
        if (spx_match_apply(spx_view_match(feed->view), &packed->bin, &applied,
                            &(spx_problem){0})) {
            return false; /* for want of memory; the next poll tries again */
        }
        feed->shown = applied ? applied : spx_retain(packed->bytes);
    }
    if (!spx_view_poll(feed->view, out)) {
        return false;
    }
    if (applied) {
        spx_load_describe(out, applied);
    }
    out->path = NULL;
    out->data = feed->shown ? feed->shown->data : NULL;
    out->data_size = feed->shown ? (uint32_t)feed->shown->size : 0;
    return true;
}
