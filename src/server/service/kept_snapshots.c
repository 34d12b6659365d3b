/* The earlier revisions that an open scene keeps for its readers. */
#include "server/service/open_scene.h"

enum { MAX_PINS = 256 };

static spx_pin *recent_place(spx_open_scene *open_scene, uint64_t revision) {
    return &open_scene->recent[revision % (uint64_t)SPX_LIMIT(RECENT_REVISIONS)];
}

void spx_open_scene_keep_recent(const spx_snapshot *snapshot) {
    spx_open_scene *open_scene = snapshot->open_scene;
    uv_mutex_lock(&open_scene->lock);
    spx_pin *place = recent_place(open_scene, snapshot->revision);
    const spx_snapshot *dropped = place->snapshot;
    *place = (spx_pin){spx_retain(snapshot), spx_steady_s() + SPX_PAGE_LIFE_S};
    uv_mutex_unlock(&open_scene->lock);
    spx_release(dropped);
}

/* With the lock held. */
static spx_pin *find_pin(const spx_open_scene *open_scene, uint64_t revision) {
    for (size_t i = 0; i < open_scene->pins.count; i++) {
        if (open_scene->pins.items[i].snapshot->revision == revision) {
            return &open_scene->pins.items[i];
        }
    }
    return NULL;
}

/* With the lock held. Takes out the pin that would expire first, and gives its snapshot. */
static const spx_snapshot *unpin_oldest(spx_open_scene *open_scene) {
    spx_pin *pins = open_scene->pins.items, *oldest = pins;
    for (size_t i = 1; i < open_scene->pins.count; i++) {
        oldest = pins[i].until_s < oldest->until_s ? &pins[i] : oldest;
    }
    const spx_snapshot *snapshot = oldest->snapshot;
    *oldest = pins[--open_scene->pins.count];
    return snapshot;
}

/* Many lists are never read past their first page, so those must not keep new ones out. */
spx_err spx_open_scene_pin(const spx_snapshot *snapshot, spx_problem *problem) {
    spx_open_scene *open_scene = snapshot->open_scene;
    double until_s = spx_steady_s() + SPX_PAGE_LIFE_S;
    const spx_snapshot *unpinned = NULL;
    uv_mutex_lock(&open_scene->lock);
    spx_pin *pin = find_pin(open_scene, snapshot->revision);
    if (pin) {
        pin->until_s = until_s;
    } else if (!open_scene->present) {
        spx_open_scene_gone(open_scene, problem);
    } else {
        unpinned = open_scene->pins.count == MAX_PINS ? unpin_oldest(open_scene) : NULL;
        if (!SPX_PUSH(&open_scene->pins, (spx_pin){spx_retain(snapshot), until_s})) {
            spx_no_memory(problem);
        }
    }
    uv_mutex_unlock(&open_scene->lock);
    spx_release(unpinned);
    return problem->code;
}

const spx_snapshot *spx_open_scene_pinned(spx_open_scene *open_scene, uint64_t revision) {
    uv_mutex_lock(&open_scene->lock);
    const spx_pin *pin = find_pin(open_scene, revision);
    const spx_snapshot *snapshot =
        pin ? pin->snapshot : recent_place(open_scene, revision)->snapshot;
    snapshot = snapshot && snapshot->revision == revision ? snapshot : open_scene->present;
    snapshot = snapshot && snapshot->revision == revision ? spx_retain(snapshot) : NULL;
    uv_mutex_unlock(&open_scene->lock);
    return snapshot;
}

void spx_open_scene_expire_pins(spx_open_scene *open_scene, double before_s) {
    const spx_snapshot *expired[MAX_PINS + SPX_MAX_RECENT_REVISIONS];
    size_t count = 0;
    uv_mutex_lock(&open_scene->lock);
    for (size_t i = 0; i < SPX_COUNT(open_scene->recent); i++) {
        if (open_scene->recent[i].snapshot && open_scene->recent[i].until_s < before_s) {
            expired[count++] = open_scene->recent[i].snapshot;
            open_scene->recent[i].snapshot = NULL;
        }
    }
    for (size_t i = open_scene->pins.count; i-- > 0;) {
        if (open_scene->pins.items[i].until_s < before_s) {
            expired[count++] = open_scene->pins.items[i].snapshot;
            open_scene->pins.items[i] = open_scene->pins.items[--open_scene->pins.count];
        }
    }
    uv_mutex_unlock(&open_scene->lock);
    for (size_t i = 0; i < count; i++) {
        spx_release(expired[i]);
    }
}
