#include "server/service/scene_registry.h"

#include <string.h>

typedef struct spx_registration {
    spx_name name;
    spx_open_scene *open_scene; /* NULL while a thread has the name to itself */
    bool is_leaving;            /* a thread is deleting it, and it serves others until it closes */
    uint64_t last_use;
} registration;

void spx_scene_registry_init(spx_scene_registry *registry, size_t most_open) {
    *registry = (spx_scene_registry){.most_open = most_open};
    uv_mutex_init(&registry->lock);
    uv_cond_init(&registry->changed);
}

void spx_scene_registry_free(spx_scene_registry *registry) {
    for (size_t i = 0; i < registry->list.count; i++) {
        spx_open_scene_dispose(registry->list.items[i].open_scene);
    }
    spx_free(registry->list.items);
    uv_cond_destroy(&registry->changed);
    uv_mutex_destroy(&registry->lock);
}

/* ---- With the lock held ---- */

static registration *find(const spx_scene_registry *registry, const char *name) {
    for (size_t i = 0; i < registry->list.count; i++) {
        if (strcmp(registry->list.items[i].name.text, name) == 0) {
            return &registry->list.items[i];
        }
    }
    return NULL;
}

static spx_open_scene *use(spx_scene_registry *registry, registration *t) {
    if (!t) {
        return NULL;
    }
    t->last_use = ++registry->uses;
    return spx_retain(t->open_scene);
}

static void free_name(spx_scene_registry *registry, registration *t) {
    *t = registry->list.items[--registry->list.count];
    uv_cond_broadcast(&registry->changed);
}

static size_t count_open(const spx_scene_registry *registry) {
    size_t count = 0;
    for (size_t i = 0; i < registry->list.count; i++) {
        count += registry->list.items[i].open_scene != NULL;
    }
    return count;
}

/* An open scene that is idle stays so while the lock is held, since this list is the only way to
 * it. */
static registration *find_surplus(const spx_scene_registry *registry) {
    registration *oldest = NULL;
    if (count_open(registry) > registry->most_open) {
        for (size_t i = 0; i < registry->list.count; i++) {
            registration *t = &registry->list.items[i];
            if (t->open_scene && (!oldest || t->last_use < oldest->last_use) &&
                spx_open_scene_may_close(t->open_scene)) {
                oldest = t;
            }
        }
    }
    return oldest;
}

/* It lets go of the lock while each closes. */
static void close_surplus(spx_scene_registry *registry) {
    for (registration *t; (t = find_surplus(registry));) {
        registration closing = *t;
        t->open_scene = NULL;
        uv_mutex_unlock(&registry->lock);
        spx_open_scene_dispose(closing.open_scene);
        uv_mutex_lock(&registry->lock);
        free_name(registry, find(registry, closing.name.text));
    }
}

/* ---- Taking the lock ---- */

spx_open_scene *spx_scene_registry_find(spx_scene_registry *registry, const char *name) {
    uv_mutex_lock(&registry->lock);
    spx_open_scene *open_scene = use(registry, find(registry, name));
    uv_mutex_unlock(&registry->lock);
    return open_scene;
}

spx_err spx_scene_registry_take(spx_scene_registry *registry, const char *name, spx_purpose why,
                                spx_open_scene **out, spx_problem *problem) {
    uv_mutex_lock(&registry->lock);
    registration *t;
    while ((t = find(registry, name)) && (!t->open_scene || (t->is_leaving && why != SPX_TO_USE))) {
        uv_cond_wait(&registry->changed, &registry->lock);
    }
    *out = use(registry, t);
    if (t && why == SPX_TO_DELETE) {
        t->is_leaving = true;
    }
    bool done = t || SPX_PUSH(&registry->list, (registration){.name = spx_name_of(name)});
    uv_mutex_unlock(&registry->lock);
    return done ? SPX_OK : spx_no_memory(problem);
}

void spx_scene_registry_hand_back(spx_scene_registry *registry, const char *name,
                                  spx_open_scene *open_scene) {
    uv_mutex_lock(&registry->lock);
    registration *t = find(registry, name);
    spx_open_scene *old = t->open_scene;
    if (open_scene) {
        *t = (registration){t->name, spx_retain(open_scene), .last_use = ++registry->uses};
        uv_cond_broadcast(&registry->changed);
        close_surplus(registry);
    } else {
        free_name(registry, t);
    }
    uv_mutex_unlock(&registry->lock);
    spx_release(old);
}

/* An open scene that moves in the list meanwhile waits a round. */
void spx_scene_registry_maintain(spx_scene_registry *registry) {
    uv_mutex_lock(&registry->lock);
    for (size_t i = 0; i < registry->list.count; i++) {
        spx_open_scene *open_scene = spx_retain(registry->list.items[i].open_scene);
        uv_mutex_unlock(&registry->lock);
        if (open_scene) {
            spx_open_scene_expire_pins(open_scene, spx_steady_s());
            spx_open_scene_flush_idle_log(open_scene);
            spx_wind_rooms_sweep(&open_scene->wind_rooms);
        }
        spx_release(open_scene);
        uv_mutex_lock(&registry->lock);
    }
    close_surplus(registry);
    uv_mutex_unlock(&registry->lock);
}

size_t spx_scene_registry_count_open(spx_scene_registry *registry) {
    uv_mutex_lock(&registry->lock);
    size_t count = count_open(registry);
    uv_mutex_unlock(&registry->lock);
    return count;
}
