/* The earlier revisions that a level keeps for its readers. */
#include "server/service/open_scene.h"

enum { MAX_PINS = 256 };

static spx_pin *recent_place(spx_level *level, uint64_t revision) {
    return &level->recent[revision % (uint64_t)SPX_LIMIT(RECENT_REVISIONS)];
}

void spx_level_keep_recent(const spx_view *view) {
    spx_level *level = view->level;
    pthread_mutex_lock(&level->lock);
    spx_pin *place = recent_place(level, view->revision);
    const spx_view *dropped = place->view;
    *place = (spx_pin){spx_retain(view), spx_steady_s() + SPX_PAGE_LIFE_S};
    pthread_mutex_unlock(&level->lock);
    spx_release(dropped);
}

/* With the lock held. */
static spx_pin *find_pin(const spx_level *level, uint64_t revision) {
    for (size_t i = 0; i < level->pins.count; i++) {
        if (level->pins.items[i].view->revision == revision) {
            return &level->pins.items[i];
        }
    }
    return NULL;
}

/* With the lock held. Takes out the pin that would expire first, and gives its view. */
static const spx_view *unpin_oldest(spx_level *level) {
    spx_pin *pins = level->pins.items, *oldest = pins;
    for (size_t i = 1; i < level->pins.count; i++) {
        oldest = pins[i].until_s < oldest->until_s ? &pins[i] : oldest;
    }
    const spx_view *view = oldest->view;
    *oldest = pins[--level->pins.count];
    return view;
}

/* Many lists are never read past their first page, so those must not keep new ones out. */
spx_err spx_level_pin(const spx_view *view, spx_problem *problem) {
    spx_level *level = view->level;
    double until_s = spx_steady_s() + SPX_PAGE_LIFE_S;
    const spx_view *unpinned = NULL;
    pthread_mutex_lock(&level->lock);
    spx_pin *pin = find_pin(level, view->revision);
    if (pin) {
        pin->until_s = until_s;
    } else if (!level->present) {
        spx_level_gone(level, problem);
    } else {
        unpinned = level->pins.count == MAX_PINS ? unpin_oldest(level) : NULL;
        if (!SPX_PUSH(&level->pins, (spx_pin){spx_retain(view), until_s})) {
            spx_no_memory(problem);
        }
    }
    pthread_mutex_unlock(&level->lock);
    spx_release(unpinned);
    return problem->code;
}

const spx_view *spx_level_pinned(spx_level *level, uint64_t revision) {
    pthread_mutex_lock(&level->lock);
    const spx_pin *pin = find_pin(level, revision);
    const spx_view *view = pin ? pin->view : recent_place(level, revision)->view;
    view = view && view->revision == revision ? view : level->present;
    view = view && view->revision == revision ? spx_retain(view) : NULL;
    pthread_mutex_unlock(&level->lock);
    return view;
}

void spx_level_expire_pins(spx_level *level, double before_s) {
    const spx_view *expired[MAX_PINS + SPX_MAX_RECENT_REVISIONS];
    size_t count = 0;
    pthread_mutex_lock(&level->lock);
    for (size_t i = 0; i < SPX_COUNT(level->recent); i++) {
        if (level->recent[i].view && level->recent[i].until_s < before_s) {
            expired[count++] = level->recent[i].view;
            level->recent[i].view = NULL;
        }
    }
    for (size_t i = level->pins.count; i-- > 0;) {
        if (level->pins.items[i].until_s < before_s) {
            expired[count++] = level->pins.items[i].view;
            level->pins.items[i] = level->pins.items[--level->pins.count];
        }
    }
    pthread_mutex_unlock(&level->lock);
    for (size_t i = 0; i < count; i++) {
        spx_release(expired[i]);
    }
}
