#include "server/service/wind_request.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/base/json_write.h"
#include "server/service/log.h"
#include "server/store/replies.h"
#include "server/store/wind_file.h"

/* One order, with the pen held. */
typedef struct turn {
    spx_desk *desk;
    const spx_wind_order *order;
    spx_wind_outcome *outcome;
    spx_problem *problem;

    /* The room as it is to be. */
    spx_room *room;
    const spx_bulletin *bulletin; /* NULL if it is to go */
    double ttl_s, kept_until_s;
    bool has_changed;
} turn;

static spx_err blow(turn *t) {
    const spx_wind_order *order = t->order;
    spx_buffer *reply = &t->outcome->reply;
    spx_wind wind;
    SPX_TRY(spx_desk_wind(t->desk, order->room, &wind, t->problem));
    double now_s = spx_clock_now(t->desk->clock);
    if (order->action == SPX_ADD_EVENT) {
        SPX_TRY(spx_wind_add_event(&wind, order->body, order->scene, now_s));
        t->has_changed = true;
        spx_put_object(reply, NULL);
        spx_wind_event_write(&wind.events[wind.event_count - 1], reply);
        spx_end_object(reply);
    } else if (order->action == SPX_CANCEL_EVENT) {
        SPX_TRY(spx_wind_cancel_event(&wind, order->event, now_s, &t->has_changed, t->problem));
    } else {
        SPX_TRY(spx_wind_change(&wind, order->body, now_s, &t->has_changed));
    }
    SPX_TRY(spx_bulletin_new(&wind, &t->bulletin, t->problem));
    if (order->action != SPX_ADD_EVENT) {
        spx_buffer_add_text(reply, t->bulletin->json);
    }
    return SPX_OK;
}

static spx_err make_room(turn *t) {
    if (t->desk->rooms.count > (size_t)SPX_LIMIT(ROOMS)) { /* one of them is the scene's own */
        return SPX_FAIL(t->problem, LIMIT_EXCEEDED,
                        "The scene has %d rooms (the limit rooms). DELETE those of finished "
                        "matches, or give them a shorter ttl.",
                        SPX_LIMIT(ROOMS));
    }
    t->room = spx_desk_new_room(t->desk, t->order->room);
    return t->room ? SPX_OK : spx_no_memory(t->problem);
}

static spx_err put_room(turn *t) {
    spx_json body = t->order->body;
    bool is_new = !t->room;
    double old_ttl_s = is_new ? SPX_MIN(SPX_DEFAULT_ROOM_TTL_S, SPX_LIMIT(ROOM_TTL_S)) : t->ttl_s;
    spx_json_object(body, "ttl");
    t->ttl_s = spx_json_number(spx_json_within(spx_json_at(&body, "ttl"), SPX_LIMIT_ROOM_TTL_S), 1,
                               SPX_LIMIT(ROOM_TTL_S), old_ttl_s);
    SPX_TRY(spx_json_status(body));
    SPX_TRY(is_new ? make_room(t) : SPX_OK);
    SPX_TRY(spx_desk_bulletin(t->desk, is_new ? spx_desk_find(t->desk, "") : t->room, &t->bulletin,
                              t->problem));
    t->has_changed = is_new || t->ttl_s != old_ttl_s;

    spx_buffer *reply = &t->outcome->reply;
    spx_put_object(reply, NULL);
    spx_room_write(t->order->room, t->ttl_s, t->bulletin->revision, reply);
    spx_put_bool(reply, "created", is_new);
    spx_end_object(reply);
    return SPX_OK;
}

static spx_err decide(turn *t) {
    const spx_wind_order *order = t->order;
    if (order->action != SPX_PUT_ROOM || spx_desk_find(t->desk, order->room)) {
        SPX_TRY(spx_desk_room(t->desk, order->room, &t->room, t->problem));
        t->ttl_s = t->room->ttl_s;
    }
    SPX_TRY(spx_revision_check("wind", t->room ? t->room->revision : 0, order->terms.if_revision,
                               t->problem));
    SPX_TRY(spx_precondition_check(order->terms.precondition, t->room != NULL, NULL, t->problem));
    if (order->action == SPX_DELETE_ROOM) {
        t->has_changed = true;
        return SPX_OK;
    }
    SPX_TRY(order->action == SPX_PUT_ROOM ? put_room(t) : blow(t));
    t->outcome->revision = t->bulletin->revision;
    return t->outcome->reply.failed ? spx_no_memory(t->problem) : SPX_OK;
}

/* A key's outcome is kept as its revision, a space and its reply. */

static spx_err recall_outcome(const turn *t) {
    const spx_order *terms = &t->order->terms;
    spx_buffer kept = {0};
    if (!spx_replies_find(t->desk->db, terms->key, terms->request, spx_clock_now(t->desk->clock),
                          &kept, t->problem) &&
        kept.size > 0) {
        char *space;
        t->outcome->is_repeat = true;
        t->outcome->revision = strtoull(spx_buffer_text(&kept), &space, 10);
        spx_buffer_add_text(&t->outcome->reply, space + (*space == ' '));
    }
    spx_buffer_free(&kept);
    return t->problem->code;
}

static void keep_outcome(const turn *t, double now_s) {
    const spx_order *terms = &t->order->terms;
    spx_buffer kept = {0};
    spx_buffer_printf(&kept, "%" PRIu64 " %s", t->outcome->revision,
                      spx_buffer_text(&t->outcome->reply));
    if (kept.failed) {
        spx_no_memory(t->problem);
    }
    spx_replies_keep(t->desk->db, terms->key, terms->request, now_s, spx_buffer_text(&kept),
                     t->problem);
    spx_buffer_free(&kept);
}

static spx_err commit(turn *t, double now_s) {
    spx_db *db = t->desk->db;
    const char *name = t->order->room;
    t->kept_until_s = spx_room_keep_until(now_s, t->ttl_s);
    spx_db_begin(db, t->problem);
    if (t->has_changed && t->bulletin) {
        spx_wind_file_put(db, &(spx_room_row){name, t->ttl_s, t->kept_until_s, t->bulletin->json},
                          t->problem);
    } else if (t->has_changed) {
        spx_wind_file_delete(db, name, t->problem);
    }
    if (t->order->terms.key) {
        keep_outcome(t, now_s);
    }
    return spx_db_commit(db, t->problem);
}

static spx_err carry_out(turn *t) {
    const spx_order *terms = &t->order->terms;
    if (!t->desk->db) {
        return spx_desk_refuse(t->desk, "", t->problem);
    }
    SPX_TRY(terms->key && !terms->is_dry_run ? recall_outcome(t) : SPX_OK);
    SPX_TRY(t->outcome->is_repeat ? SPX_OK : decide(t));
    t->has_changed &= !terms->is_dry_run;
    if (t->outcome->is_repeat || terms->is_dry_run || (!t->has_changed && !terms->key)) {
        return SPX_OK;
    }
    double now_s = spx_clock_now(t->desk->clock);
    SPX_TRY(commit(t, now_s));
    if (t->has_changed) {
        t->room->used_s = now_s;
        t->room->kept_until_s = t->kept_until_s;
        spx_desk_post(t->desk, t->room, t->bulletin, t->ttl_s);
    }
    return SPX_OK;
}

static void log_change(const turn *t) {
    const spx_wind_order *order = t->order;
    const char *scene = t->desk->scene.text, *author = order->terms.author;
    const char *by = *author ? " by " : "";
    if (order->action == SPX_PUT_ROOM || order->action == SPX_DELETE_ROOM) {
        spx_log_line(SPX_LOG_INFO, "change", "%s room %s %s%s%s", scene, order->room,
                     t->bulletin ? "stored" : "deleted", by, author);
    } else {
        spx_log_line(SPX_LOG_INFO, "change", "%s%s%s wind revision %" PRIu64 "%s%s", scene,
                     *order->room ? " room " : "", order->room, t->outcome->revision, by, author);
    }
}

spx_err spx_wind_submit(spx_level *level, const spx_wind_order *order, spx_wind_outcome *out,
                        spx_problem *problem) {
    *out = (spx_wind_outcome){0};
    turn t = {&level->desk, order, out, .problem = problem};
    pthread_mutex_lock(&t.desk->pen);
    spx_err err = carry_out(&t);
    pthread_mutex_unlock(&t.desk->pen);
    if (!err && t.has_changed) {
        spx_level_announce(level);
        log_change(&t);
    }
    spx_release(t.room);
    spx_release(t.bulletin);
    return err;
}
