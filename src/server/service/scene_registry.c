#include "server/service/scene_registry.h"

#include <string.h>

typedef struct spx_tenancy {
    spx_name name;
    spx_level *level; /* NULL while a thread has the name to itself */
    bool is_leaving; /* a thread has the name, to delete it, but the level serves until it closes */
    uint64_t last_use;
} tenancy;

void spx_tenancies_init(spx_tenancies *tenancies, size_t most_open) {
    *tenancies = (spx_tenancies){.most_open = most_open};
    pthread_mutex_init(&tenancies->lock, NULL);
    pthread_cond_init(&tenancies->changed, NULL);
}

void spx_tenancies_free(spx_tenancies *tenancies) {
    for (size_t i = 0; i < tenancies->list.count; i++) {
        spx_level_dispose(tenancies->list.items[i].level);
    }
    spx_free(tenancies->list.items);
    pthread_cond_destroy(&tenancies->changed);
    pthread_mutex_destroy(&tenancies->lock);
}

/* ---- With the lock held ---- */

static tenancy *find(const spx_tenancies *tenancies, const char *name) {
    for (size_t i = 0; i < tenancies->list.count; i++) {
        if (strcmp(tenancies->list.items[i].name.text, name) == 0) {
            return &tenancies->list.items[i];
        }
    }
    return NULL;
}

static spx_level *use(spx_tenancies *tenancies, tenancy *t) {
    if (!t) {
        return NULL;
    }
    t->last_use = ++tenancies->uses;
    return spx_retain(t->level);
}

static void free_name(spx_tenancies *tenancies, tenancy *t) {
    *t = tenancies->list.items[--tenancies->list.count];
    pthread_cond_broadcast(&tenancies->changed);
}

static size_t count_open(const spx_tenancies *tenancies) {
    size_t count = 0;
    for (size_t i = 0; i < tenancies->list.count; i++) {
        count += tenancies->list.items[i].level != NULL;
    }
    return count;
}

/* A level that is idle stays so while the lock is held, since this list is the only way to it. */
static tenancy *find_surplus(const spx_tenancies *tenancies) {
    tenancy *oldest = NULL;
    if (count_open(tenancies) > tenancies->most_open) {
        for (size_t i = 0; i < tenancies->list.count; i++) {
            tenancy *t = &tenancies->list.items[i];
            if (t->level && (!oldest || t->last_use < oldest->last_use) &&
                spx_level_may_close(t->level)) {
                oldest = t;
            }
        }
    }
    return oldest;
}

/* It lets go of the lock while each closes. */
static void close_surplus(spx_tenancies *tenancies) {
    for (tenancy *t; (t = find_surplus(tenancies));) {
        tenancy closing = *t;
        t->level = NULL;
        pthread_mutex_unlock(&tenancies->lock);
        spx_level_dispose(closing.level);
        pthread_mutex_lock(&tenancies->lock);
        free_name(tenancies, find(tenancies, closing.name.text));
    }
}

/* ---- Taking the lock ---- */

spx_level *spx_tenancies_find(spx_tenancies *tenancies, const char *name) {
    pthread_mutex_lock(&tenancies->lock);
    spx_level *level = use(tenancies, find(tenancies, name));
    pthread_mutex_unlock(&tenancies->lock);
    return level;
}

spx_err spx_tenancies_take(spx_tenancies *tenancies, const char *name, spx_purpose why,
                           spx_level **out, spx_problem *problem) {
    pthread_mutex_lock(&tenancies->lock);
    tenancy *t;
    while ((t = find(tenancies, name)) && (!t->level || (t->is_leaving && why != SPX_TO_USE))) {
        pthread_cond_wait(&tenancies->changed, &tenancies->lock);
    }
    *out = use(tenancies, t);
    if (t && why == SPX_TO_DELETE) {
        t->is_leaving = true;
    }
    bool done = t || SPX_PUSH(&tenancies->list, (tenancy){.name = spx_name_of(name)});
    pthread_mutex_unlock(&tenancies->lock);
    return done ? SPX_OK : spx_no_memory(problem);
}

void spx_tenancies_hand_back(spx_tenancies *tenancies, const char *name, spx_level *level) {
    pthread_mutex_lock(&tenancies->lock);
    tenancy *t = find(tenancies, name);
    spx_level *old = t->level;
    if (level) {
        *t = (tenancy){t->name, spx_retain(level), .last_use = ++tenancies->uses};
        pthread_cond_broadcast(&tenancies->changed);
        close_surplus(tenancies);
    } else {
        free_name(tenancies, t);
    }
    pthread_mutex_unlock(&tenancies->lock);
    spx_release(old);
}

/* A level that moves in the list meanwhile waits a round. */
void spx_tenancies_tend(spx_tenancies *tenancies) {
    pthread_mutex_lock(&tenancies->lock);
    for (size_t i = 0; i < tenancies->list.count; i++) {
        spx_level *level = spx_retain(tenancies->list.items[i].level);
        pthread_mutex_unlock(&tenancies->lock);
        if (level) {
            spx_level_expire_pins(level, spx_steady_s());
            spx_level_flush_idle_log(level);
            spx_desk_sweep(&level->desk);
        }
        spx_release(level);
        pthread_mutex_lock(&tenancies->lock);
    }
    close_surplus(tenancies);
    pthread_mutex_unlock(&tenancies->lock);
}

size_t spx_tenancies_count_open(spx_tenancies *tenancies) {
    pthread_mutex_lock(&tenancies->lock);
    size_t count = count_open(tenancies);
    pthread_mutex_unlock(&tenancies->lock);
    return count;
}
