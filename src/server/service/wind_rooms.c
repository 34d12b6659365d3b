#include "server/service/wind_rooms.h"

#include <errno.h>
#include <string.h>
#include <sys/random.h>

#include "core/base/json_write.h"
#include "server/service/log.h"
#include "server/store/wind_file.h"

void spx_desk_init(spx_desk *desk, const char *scene, spx_clock clock) {
    *desk = (spx_desk){.scene = spx_name_of(scene), .clock = clock};
    pthread_mutex_init(&desk->pen, NULL);
    pthread_mutex_init(&desk->lock, NULL);
}

void spx_desk_free(spx_desk *desk) {
    spx_free(desk->rooms.items);
    pthread_mutex_destroy(&desk->pen);
    pthread_mutex_destroy(&desk->lock);
}

/* ---- Rooms. Their list may be read with either the pen or the lock, and changed with both. ----
 */

/* Of the first room whose name does not come before this one. */
static size_t place_of(const spx_desk *desk, const char *name) {
    size_t low = 0, high = desk->rooms.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(desk->rooms.items[middle]->name.text, name) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

spx_room *spx_desk_find(const spx_desk *desk, const char *name) {
    size_t place = place_of(desk, name);
    spx_room *room = place < desk->rooms.count ? desk->rooms.items[place] : NULL;
    return room && strcmp(room->name.text, name) == 0 ? room : NULL;
}

static void destroy_room(void *self) {
    spx_release(((spx_room *)self)->bulletin);
}

spx_room *spx_desk_new_room(spx_desk *desk, const char *name) {
    pthread_mutex_lock(&desk->lock);
    bool has_place = SPX_RESERVE(&desk->rooms, 1); /* NOLINT(bugprone-sizeof-expression) */
    pthread_mutex_unlock(&desk->lock);
    spx_room *room = has_place ? spx_shared_new(sizeof *room, destroy_room) : NULL;
    if (room) {
        room->name = spx_name_of(name);
    }
    return room;
}

/* With the lock held. */
static void take_away(spx_desk *desk, spx_room *room) {
    size_t place = place_of(desk, room->name.text);
    spx_room **at = &desk->rooms.items[place];
    memmove(at, at + 1, (--desk->rooms.count - place) * sizeof(spx_room *));
    room->revision = 0;
    spx_release(room);
}

void spx_desk_post(spx_desk *desk, spx_room *room, const spx_bulletin *bulletin, double ttl_s) {
    pthread_mutex_lock(&desk->lock);
    if (bulletin && !room->bulletin) {
        size_t place = place_of(desk, room->name.text);
        spx_room **at = &desk->rooms.items[place];
        memmove(at + 1, at, (desk->rooms.count++ - place) * sizeof(spx_room *));
        *at = spx_retain(room);
    }
    if (bulletin) {
        const spx_bulletin *old = room->bulletin;
        room->bulletin = spx_retain(bulletin);
        room->revision = bulletin->revision;
        room->ttl_s = ttl_s;
        spx_release(old);
    } else {
        take_away(desk, room);
    }
    pthread_mutex_unlock(&desk->lock);
}

/* ---- Reading ---- */

spx_err spx_desk_refuse(spx_desk *desk, const char *name, spx_problem *problem) {
    pthread_mutex_lock(&desk->lock);
    bool is_open = desk->rooms.count > 0;
    pthread_mutex_unlock(&desk->lock);
    if (!is_open) {
        return SPX_FAIL(problem, NOT_FOUND, "The scene '%s' has just been deleted.",
                        desk->scene.text);
    }
    return SPX_FAIL(problem, UNKNOWN_ROOM,
                    "The scene has no room '%s': it was never made, was deleted, or went unused "
                    "for its ttl. PUT rooms/%s makes it.",
                    name, name);
}

spx_err spx_desk_room(spx_desk *desk, const char *name, spx_room **out, spx_problem *problem) {
    pthread_mutex_lock(&desk->lock);
    spx_room *room = *out = spx_retain(spx_desk_find(desk, name));
    if (room) {
        room->is_touched = true;
    }
    pthread_mutex_unlock(&desk->lock);
    return room ? SPX_OK : spx_desk_refuse(desk, name, problem);
}

spx_err spx_desk_bulletin(spx_desk *desk, spx_room *room, const spx_bulletin **out,
                          spx_problem *problem) {
    pthread_mutex_lock(&desk->lock);
    const spx_bulletin *posted = *out = room->revision ? spx_retain(room->bulletin) : NULL;
    pthread_mutex_unlock(&desk->lock);
    if (!posted) {
        return spx_desk_refuse(desk, room->name.text, problem);
    }
    double now_s = spx_clock_now(desk->clock);
    if (!spx_bulletin_is_stale(posted, now_s)) {
        return SPX_OK;
    }
    *out = NULL;
    spx_err err = spx_bulletin_renew(posted->json, now_s, out, problem);
    pthread_mutex_lock(&desk->lock);
    if (!err && room->bulletin == posted) { /* for the next reader; the file can stay as it is */
        room->bulletin = spx_retain(*out);
        spx_release(posted);
    }
    pthread_mutex_unlock(&desk->lock);
    spx_release(posted);
    return err;
}

spx_err spx_desk_wind(spx_desk *desk, const char *name, spx_wind *out, spx_problem *problem) {
    spx_room *room;
    const spx_bulletin *bulletin = NULL;
    SPX_TRY(spx_desk_room(desk, name, &room, problem));
    spx_err err = spx_desk_bulletin(desk, room, &bulletin, problem);
    if (bulletin) {
        err = spx_bulletin_read(bulletin->json, spx_clock_now(desk->clock), out, problem);
    }
    spx_release(bulletin);
    spx_release(room);
    return err;
}

void spx_room_write(const char *name, double ttl_s, uint64_t revision, spx_buffer *out) {
    spx_put_string(out, "name", name);
    spx_put_number(out, "ttl", ttl_s);
    spx_put_integer(out, "revision", (int64_t)revision);
}

/* A room at a time, so that a long page keeps nobody from the lock. */
spx_name spx_desk_list(spx_desk *desk, const char *after, size_t most, spx_buffer *out) {
    spx_name name = spx_name_of(after);
    for (size_t count = 0;; count++) {
        pthread_mutex_lock(&desk->lock);
        size_t place = place_of(desk, name.text) + (spx_desk_find(desk, name.text) != NULL);
        const spx_room *room = place < desk->rooms.count ? desk->rooms.items[place] : NULL;
        if (!room || count == most) {
            pthread_mutex_unlock(&desk->lock);
            return room ? name : (spx_name){""};
        }
        name = room->name;
        double ttl_s = room->ttl_s;
        uint64_t revision = room->revision;
        pthread_mutex_unlock(&desk->lock);
        spx_put_object(out, NULL);
        spx_room_write(name.text, ttl_s, revision, out);
        spx_end_object(out);
    }
}

/* ---- Expiry ---- */

/* Takes the room away if it has expired, and says whether it had. */
static bool expire(spx_desk *desk, spx_room *room, double now_s) {
    pthread_mutex_lock(&desk->lock);
    bool is_held = !spx_shared_is_sole(room);
    room->used_s = room->is_touched || is_held ? now_s : room->used_s;
    room->is_touched = is_held;
    bool has_expired = now_s >= room->used_s + room->ttl_s;
    if (has_expired) {
        take_away(desk, room);
    }
    pthread_mutex_unlock(&desk->lock);
    return has_expired;
}

/* A write that fails is not tried again: the room then only ends early or late after a restart. */
static void sweep(spx_desk *desk) {
    spx_problem problem = {0};
    double now_s = spx_clock_now(desk->clock);
    bool has_begun = false;
    for (size_t i = desk->rooms.count; i-- > 1;) {
        spx_room *room = desk->rooms.items[i];
        spx_name name = room->name;
        bool has_expired = expire(desk, room, now_s);
        if (!has_expired && room->used_s + room->ttl_s <= room->kept_until_s) {
            continue;
        }
        if (!has_begun) {
            has_begun = true;
            spx_db_begin(desk->db, &problem);
        }
        if (has_expired) {
            spx_wind_file_delete(desk->db, name.text, &problem);
            spx_log_line(SPX_LOG_INFO, "change", "%s room %s expired", desk->scene.text, name.text);
        } else {
            room->kept_until_s = spx_room_keep_until(now_s, room->ttl_s);
            spx_wind_file_keep(desk->db, name.text, room->kept_until_s, &problem);
        }
    }
    if (has_begun && spx_db_commit(desk->db, &problem)) {
        spx_log_line(SPX_LOG_ERROR, "storage", "the use of rooms was not saved: %s",
                     problem.detail);
    }
}

void spx_desk_sweep(spx_desk *desk) {
    pthread_mutex_lock(&desk->pen);
    sweep(desk);
    spx_db_flush_idle_log(desk->db);
    pthread_mutex_unlock(&desk->pen);
}

/* ---- Opening and closing ---- */

typedef struct loading {
    spx_desk *desk;
    spx_problem *problem;
} loading;

static spx_err load_room(void *user, const spx_room_row *row) {
    const loading *l = user;
    const spx_bulletin *bulletin;
    SPX_TRY(spx_bulletin_renew(row->json, spx_clock_now(l->desk->clock), &bulletin, l->problem));
    spx_room *room = spx_desk_new_room(l->desk, row->name);
    if (room) {
        room->kept_until_s = row->kept_until_s;
        room->used_s = row->kept_until_s - row->ttl_s;
        spx_desk_post(l->desk, room, bulletin, row->ttl_s);
    }
    spx_release(room);
    spx_release(bulletin);
    return room ? SPX_OK : spx_no_memory(l->problem);
}

static spx_err start_wind(spx_desk *desk, const char *first_wind, spx_problem *problem) {
    uint32_t seed;
    if (getentropy(&seed, sizeof seed) != 0) {
        return SPX_FAIL(problem, SYSTEM, "The system gives no random numbers: %s.",
                        strerror(errno));
    }
    /* An hour ago, so that nobody sees it turn to the first wind. */
    double then_s = spx_clock_now(desk->clock) - 3600;
    spx_wind wind = spx_wind_default(seed, then_s);
    SPX_TRY(first_wind ? spx_wind_take_base(&wind, first_wind, then_s, problem) : SPX_OK);
    const spx_bulletin *bulletin;
    SPX_TRY(spx_bulletin_new(&wind, &bulletin, problem));
    spx_room_row row = {.name = "", .json = bulletin->json};
    spx_db_begin(desk->db, problem);
    spx_wind_file_put(desk->db, &row, problem);
    if (spx_db_commit(desk->db, problem) == SPX_OK) {
        load_room(&(loading){desk, problem}, &row);
    }
    spx_release(bulletin);
    return problem->code;
}

spx_err spx_desk_open(spx_desk *desk, const char *path, const char *first_wind,
                      spx_problem *problem) {
    SPX_TRY(spx_wind_file_open(path, desk->scene.text, &desk->db, problem));
    spx_problem cause = {0};
    spx_err err = spx_wind_file_visit(desk->db, load_room, &(loading){desk, &cause}, &cause);
    if (err && spx_err_status(err) < 500) { /* what would be a user's mistake is the file's */
        return SPX_FAIL(problem, DAMAGED,
                        "The wind file of the scene '%s' is damaged, and has been left as it is. "
                        "Restore it, or remove it to start from a breeze. (%.250s)",
                        desk->scene.text, cause.detail);
    }
    if (err) {
        *problem = cause;
        return err;
    }
    SPX_TRY(spx_desk_find(desk, "") ? SPX_OK : start_wind(desk, first_wind, problem));
    spx_desk_sweep(desk);
    desk->is_sound = true;
    return SPX_OK;
}

spx_err spx_desk_catch_up(spx_desk *desk, const char *json, spx_problem *problem) {
    const spx_bulletin *bulletin;
    SPX_TRY(spx_bulletin_renew(json, spx_clock_now(desk->clock), &bulletin, problem));
    pthread_mutex_lock(&desk->pen);
    spx_room *own = spx_desk_find(desk, "");
    if (own && bulletin->revision > own->revision) {
        spx_desk_post(desk, own, bulletin, 0);
    }
    pthread_mutex_unlock(&desk->pen);
    spx_release(bulletin);
    return SPX_OK;
}

void spx_desk_close(spx_desk *desk) {
    pthread_mutex_lock(&desk->pen);
    if (desk->is_sound) {
        sweep(desk);
    }
    pthread_mutex_lock(&desk->lock);
    while (desk->rooms.count > 0) {
        take_away(desk, desk->rooms.items[desk->rooms.count - 1]);
    }
    pthread_mutex_unlock(&desk->lock);
    spx_db_close(desk->db);
    desk->db = NULL;
    pthread_mutex_unlock(&desk->pen);
}
