#include "world/feed.h"

#include "core/world/manifest.h"
#include "view.h"

/* The task's own until `is_done`, and the feed's from then on. */
typedef struct spx_grown_view {
    spx_shared shared;
    const spx_memory_world *world;
    spx_culling culling;
    atomic_bool is_cancelled, is_done;

    spx_problem problem;
    spx_manifest manifest;
    const spx_packed_bin **bins; /* one for each of the manifest's requests */
} spx_grown_view;

static void destroy_grown_view(void *self) {
    spx_grown_view *g = self;
    for (size_t i = 0; g->bins && i < g->manifest.count; i++) {
        spx_release(g->bins[i]);
    }
    spx_free(g->bins);
    spx_manifest_free(&g->manifest);
    spx_release(g->world);
}

static spx_err grow_view(spx_grown_view *g) {
    const spx_world *world = &g->world->world;
    spx_job_options job = {.is_cancelled = &g->is_cancelled, .problem = &g->problem};
    SPX_TRY(spx_manifest_plan_visible(world, &g->culling, &g->manifest, &g->problem));
    SPX_TRY(spx_manifest_choose_visible(world, job, &g->culling, SPX_BIN_PACKED, &g->manifest));
    g->bins = spx_alloc(g->manifest.count, sizeof *g->bins);
    return g->bins ? spx_world_fetch(world, job, g->manifest.requests, g->manifest.count,
                                     spx_keep_packed_bin, g->bins)
                   : spx_no_memory(&g->problem);
}

static void run_task(void *argument) {
    spx_grown_view *g = argument;
    grow_view(g);
    atomic_store(&g->is_done, true);
    spx_release(g);
}

/* Without the memory, it stays behind, and so tries again at the next call. */
static void start_task(spx_feed *feed, const spx_memory_world *world) {
    spx_grown_view *g = spx_shared_new(sizeof *g, destroy_grown_view);
    if (!g) {
        return;
    }
    g->world = spx_retain(world);
    g->culling = feed->look.culling;
    feed->growing = spx_retain(g);
    feed->is_behind = !spx_tasks_submit(feed->tasks, run_task, g);
    if (feed->is_behind) {
        spx_release(feed->growing);
        spx_release(g); /* NOLINT(clang-analyzer-unix.Malloc): it had two holders */
        feed->growing = NULL;
    }
}

static bool want_bins(spx_view_t *view, const spx_grown_view *g) {
    spx_want *wants = spx_alloc(g->manifest.count, sizeof *wants);
    for (size_t i = 0; wants && i < g->manifest.count; i++) {
        const spx_bin_header *header = &g->bins[i]->bin.header;
        wants[i] = (spx_want){.place = {header->x, header->z, header->set},
                              .lod = header->lod,
                              .count = header->count,
                              .hash = g->bins[i]->hash};
    }
    return wants && !spx_view_want(view, wants, g->manifest.count, g->manifest.is_over_budget);
}

static void take_finished_view(spx_feed *feed) {
    spx_grown_view *g = feed->growing;
    feed->growing = NULL;
    if (!g->problem.code && !want_bins(feed->view, g)) {
        spx_no_memory(&g->problem);
    }
    feed->refusal = g->problem;
    spx_release(feed->refusal.code ? g : feed->grown);
    feed->grown = feed->refusal.code ? feed->grown : g;
    feed->owes_refusal = feed->refusal.code != SPX_OK;
}

static void advance(spx_feed *feed, const spx_memory_world *world) {
    if (feed->growing && atomic_load(&feed->growing->is_done)) {
        take_finished_view(feed);
    }
    if (!feed->growing && feed->is_behind) {
        start_task(feed, world);
    }
}

spx_result_t spx_feed_open(spx_feed *feed, spx_tasks *tasks) {
    feed->tasks = tasks;
    return spx_view_create(&feed->view);
}

void spx_feed_close(spx_feed *feed) {
    if (feed->growing) {
        atomic_store(&feed->growing->is_cancelled, true);
    }
    spx_release(feed->growing);
    spx_release(feed->grown);
    spx_release(feed->shown);
    spx_view_destroy(feed->view);
}

spx_result_t spx_feed_set_camera(spx_feed *feed, const spx_memory_world *world,
                                 const spx_camera_t *camera) {
    spx_look look;
    SPX_PASS(spx_look_of(camera, &look));
    /* A camera that was refused for want of memory may fare better now. */
    bool retries = feed->refusal.code == SPX_ERR_NO_MEMORY && !feed->owes_refusal && !feed->growing;
    feed->is_behind |= retries || strcmp(look.request, feed->look.request) != 0;
    feed->look = look;
    advance(feed, world);
    return SPX_SUCCESS;
}

void spx_feed_refresh(spx_feed *feed, const spx_memory_world *world) {
    feed->is_behind = *feed->look.request != '\0';
    advance(feed, world);
}

bool spx_feed_poll(spx_feed *feed, const spx_memory_world *world, spx_event_t *out) {
    spx_release(feed->shown);
    feed->shown = NULL;
    advance(feed, world);
    *out = (spx_event_t){.size = sizeof *out};
    bool is_latest = !feed->growing && !feed->is_behind;
    if (feed->owes_refusal && is_latest) {
        feed->owes_refusal = false;
        feed->told = feed->refusal;
        out->type = SPX_EVENT_VIEW_REFUSED;
        out->status = (uint32_t)spx_err_status(feed->told.code);
        out->data = feed->told.detail;
        out->data_size = (uint32_t)strlen(feed->told.detail);
        return true;
    }
    uint32_t type = spx_view_next_type(feed->view);
    if (type == SPX_EVENT_VIEW_READY && (!is_latest || feed->refusal.code)) {
        return false;
    }
    size_t after = 0;
    if (type == SPX_EVENT_LOAD && spx_view_next_load(feed->view, &after)) {
        feed->shown = spx_retain(feed->grown->bins[after - 1]);
    }
    if (!spx_view_poll(feed->view, out)) {
        return false;
    }
    out->path = NULL;
    out->data = feed->shown ? feed->shown->bytes->data : NULL;
    out->data_size = feed->shown ? (uint32_t)feed->shown->bytes->size : 0;
    return true;
}
