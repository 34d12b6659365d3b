#include "server/handlers/wind/stream.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/json_copy.h"
#include "core/base/json_write.h"
#include "server/calls/change.h"
#include "server/calls/query.h"
#include "server/handlers/wind/handlers.h"
#include "server/handlers/wind/message.h"
#include "server/handlers/wind/room_call.h"
#include "server/http/websocket.h"
#include "server/metrics/meter.h"

#define TOPICS "wind changes models state"
enum { WIND = 1, CHANGES = 2, MODELS = 4, STATE = 8 };
enum { MESSAGES_KEPT = 32, CLOSE_NOT_FOUND = 4404 };

/* A place in no feed, which leads to a resync. */
#define LOST UINT64_MAX

/* What the subscribers of one room share. Holding the room keeps it in use. */
typedef struct outlook {
    spx_shared shared;
    spx_room *room;
    const spx_wind_document *document; /* that `wind` was written from */
    spx_message wind;
    spx_message state;             /* the latest that was sent, whole or not */
    uint64_t state_from, state_to; /* its revisions; the first is LOST if it is whole */
} outlook;

typedef struct subscriber {
    struct channel *channel;
    outlook *outlook;
    spx_exchange *exchange;
    bool is_websocket;
    unsigned topics;
    uint64_t revision, wind_revision, models_hash; /* the last that it has been told of */
    const spx_match_state *state;                  /* likewise, if it `has_state` */
    bool has_state;
    struct subscriber *previous, *next;
} subscriber;

/* One scene's subscribers. */
typedef struct channel {
    const spx_streams *streams;
    spx_open_scene *open_scene;
    spx_open_scene_state state;
    spx_message changes[MESSAGES_KEPT];
    subscriber *first;
    struct channel *next;
} channel;

struct spx_streams {
    uv_timer_t heart;
    spx_clock clock;
    channel *first;
    bool is_stopped;
};

/* ---- Messages. Each sender gives false for want of memory. ---- */

static bool send_message(const subscriber *s, spx_message *message) {
    return spx_message_send(message, s->exchange, s->is_websocket);
}

/* For a message that has been begun, and is this subscriber's alone. */
static bool tell_once(const subscriber *s, spx_message *message, spx_buffer *json) {
    spx_message_end(message, json);
    bool done = send_message(s, message);
    spx_message_free(message);
    return done;
}

static bool tell_wind(subscriber *s) {
    outlook *o = s->outlook;
    const spx_wind_document *document;
    if (spx_wind_rooms_document(&s->channel->open_scene->wind_rooms, o->room, &document,
                                &(spx_problem){0})) {
        return false;
    }
    if (document != o->document || !o->wind.json) {
        spx_buffer json = spx_message_begin(&o->wind, "wind", NULL, 0);
        spx_put_members(&json, document->json);
        spx_message_end(&o->wind, &json);
    }
    spx_release(o->document);
    o->document = document;
    s->wind_revision = document->revision;
    return send_message(s, &o->wind);
}

/* One that has fallen behind gets all that it has missed as one change. */
static bool tell_state(subscriber *s) {
    outlook *o = s->outlook;
    const spx_match_state *now = spx_wind_rooms_state(&s->channel->open_scene->wind_rooms, o->room);
    uint64_t from = s->has_state ? spx_match_or_empty(s->state)->revision : LOST;
    uint64_t to = spx_match_or_empty(now)->revision;
    if (from != to && (!o->state.json || o->state_from != from || o->state_to != to)) {
        spx_message_of_state(&o->state, !s->has_state, s->state, now);
        o->state_from = from;
        o->state_to = to;
    }
    spx_release(s->state);
    s->state = now;
    s->has_state = true;
    return from == to || send_message(s, &o->state);
}

/* NULL if the feed no longer has it. */
static spx_message *change_message(channel *c, uint64_t revision) {
    spx_message *slot = &c->changes[revision % MESSAGES_KEPT];
    spx_change change;
    if (slot->revision == revision) {
        return slot;
    }
    if (!spx_open_scene_change(c->open_scene, revision, &change)) {
        return NULL;
    }
    spx_buffer json = spx_message_begin(slot, "change", c->open_scene->uid.text, revision);
    spx_change_write(&change, &json);
    spx_message_end(slot, &json);
    return slot;
}

static bool tell_resync(subscriber *s) {
    spx_message message = {0};
    s->revision = s->channel->state.revision;
    spx_buffer json =
        spx_message_begin(&message, "resync", s->channel->open_scene->uid.text, s->revision);
    spx_put_integer(&json, "revision", (int64_t)s->revision);
    return tell_once(s, &message, &json);
}

static bool tell_models(subscriber *s) {
    uint64_t hash = spx_models_hash(s->channel->open_scene->context->models);
    if (hash == s->models_hash) {
        return true;
    }
    s->models_hash = hash;
    spx_message message = {0};
    spx_buffer json = spx_message_begin(&message, "models", NULL, 0);
    spx_put_string(&json, "hash", spx_hash_hex(hash).text);
    return tell_once(s, &message, &json);
}

static bool tell_pong(const subscriber *s, spx_json id) {
    spx_message message = {0};
    spx_buffer json = spx_message_begin(&message, "pong", NULL, 0);
    if (id.node) {
        spx_put_json(&json, "id", id);
    }
    spx_put_number(&json, "time", spx_clock_now(s->channel->streams->clock));
    return tell_once(s, &message, &json);
}

static const char *take_message(void *user, const uint8_t *text, size_t size) {
    spx_problem problem = {0};
    spx_json message;
    spx_json_parse(text, size, &message, &problem);
    spx_json_object(message, NULL);
    bool is_ping = strcmp(spx_json_string(spx_json_need(&message, "type"), size, ""), "ping") == 0;
    bool is_well = !is_ping || tell_pong(user, spx_json_at(&message, "id"));
    spx_json_free(&message);
    if (!is_well || problem.code == SPX_ERR_NO_MEMORY) {
        return spx_close_no_memory;
    }
    return problem.code ? "Send a JSON object with a type, such as {\"type\":\"ping\",\"id\":1}."
                        : NULL;
}

/* ---- Subscribers ---- */

static spx_meter meter_of(const subscriber *s) {
    return s->is_websocket ? SPX_METER_WEBSOCKET_SUBSCRIBERS : SPX_METER_SSE_SUBSCRIBERS;
}

static void end_stream(subscriber *s, uint16_t close_code, const char *reason) {
    spx_meter_add(meter_of(s), -1);
    *(s->previous ? &s->previous->next : &s->channel->first) = s->next;
    if (s->next) {
        s->next->previous = s->previous;
    }
    if (s->is_websocket) {
        spx_websocket_close(s->exchange, close_code, reason);
    } else {
        spx_exchange_end(s->exchange);
    }
    spx_release(s->outlook);
    spx_release(s->state);
    spx_free(s);
}

/* For one that has left, or cannot be told something. It resumes when it connects again. */
static void drop(void *user) {
    end_stream(user, SPX_CLOSE_SERVER_FAULT, "");
}

/* Ends the stream with its reason, if it has one to end. */
static bool dismiss(subscriber *s) {
    const channel *c = s->channel;
    if (c->state.is_open && !c->streams->is_stopped && s->outlook->room->revision) {
        return false;
    }
    const char *reason =
        spx_open_scene_now(c->open_scene).is_open ? "room_deleted" : "scene_deleted";
    reason = c->streams->is_stopped ? "server_stopping" : reason;
    spx_message message = {0};
    spx_buffer json = spx_message_begin(&message, "end", NULL, 0);
    spx_put_string(&json, "reason", reason);
    tell_once(s, &message, &json);
    end_stream(s, c->streams->is_stopped ? SPX_CLOSE_GOING_AWAY : CLOSE_NOT_FOUND, reason);
    return true;
}

static bool has_room(const subscriber *s) {
    return spx_exchange_backlog(s->exchange) < (size_t)SPX_LIMIT(READER_BACKLOG_BYTES);
}

static void catch_up(void *user) {
    subscriber *s = user;
    channel *c = s->channel;
    if (dismiss(s)) {
        return;
    }
    bool is_well = true;
    if ((s->topics & WIND) && s->wind_revision != s->outlook->room->revision && has_room(s)) {
        is_well = tell_wind(s);
    }
    if (is_well && (s->topics & STATE) && has_room(s)) {
        is_well = tell_state(s);
    }
    if (is_well && (s->topics & MODELS) && has_room(s)) {
        is_well = tell_models(s);
    }
    while (is_well && (s->topics & CHANGES) && s->revision != c->state.revision && has_room(s)) {
        spx_message *next =
            s->revision < c->state.revision ? change_message(c, ++s->revision) : NULL;
        is_well = next ? send_message(s, next) : tell_resync(s);
    }
    if (!is_well && !dismiss(s)) {
        drop(s);
    }
}

/* ---- Channels ---- */

static void update_channel(channel *c) {
    c->state = spx_open_scene_now(c->open_scene);
    for (subscriber *s = c->first, *next; s; s = next) {
        next = s->next;
        catch_up(s);
    }
}

static void free_channel(channel *c) {
    for (size_t i = 0; i < MESSAGES_KEPT; i++) {
        spx_message_free(&c->changes[i]);
    }
    spx_release(c->open_scene);
    spx_free(c);
}

void spx_streams_update(spx_streams *streams) {
    for (channel **link = &streams->first, *c; (c = *link);) {
        update_channel(c);
        if (c->first) {
            link = &c->next;
        } else {
            *link = c->next;
            free_channel(c);
        }
    }
}

static void beat(uv_timer_t *heart) {
    spx_streams *streams = heart->data;
    spx_streams_update(streams);
    spx_message message = {0};
    spx_buffer json = spx_message_begin(&message, "heartbeat", NULL, 0);
    spx_put_number(&json, "time", spx_clock_now(streams->clock));
    spx_message_end(&message, &json);
    for (const channel *c = streams->first; c; c = c->next) {
        for (const subscriber *s = c->first; s; s = s->next) {
            /* Behind a backlog its time would be wrong. */
            if (spx_exchange_backlog(s->exchange) == 0) {
                send_message(s, &message);
            }
        }
    }
    spx_message_free(&message);
}

spx_streams *spx_streams_new(uv_loop_t *loop, spx_clock clock, uint64_t heartbeat_ms) {
    spx_streams *streams = spx_alloc(1, sizeof *streams);
    if (streams) {
        streams->clock = clock;
        uv_timer_init(loop, &streams->heart);
        streams->heart.data = streams;
        uv_timer_start(&streams->heart, beat, heartbeat_ms, heartbeat_ms);
    }
    return streams;
}

void spx_streams_stop(spx_streams *streams) {
    if (streams) {
        streams->is_stopped = true;
        spx_streams_update(streams);
        uv_close((uv_handle_t *)&streams->heart, NULL);
    }
}

void spx_streams_free(spx_streams *streams) {
    spx_free(streams);
}

static channel *channel_of(spx_streams *streams, spx_open_scene *open_scene) {
    channel *c = streams->first;
    while (c && c->open_scene != open_scene) {
        c = c->next;
    }
    if (!c && (c = spx_alloc(1, sizeof *c))) {
        c->streams = streams;
        c->open_scene = spx_retain(open_scene);
        c->next = streams->first;
        streams->first = c;
    }
    return c;
}

/* ---- Subscribing ---- */

static void destroy_outlook(void *self) {
    outlook *o = self;
    spx_message_free(&o->wind);
    spx_message_free(&o->state);
    spx_release(o->document);
    spx_release(o->room);
}

/* Retained for the caller. NULL when memory is short. */
static outlook *outlook_of(const channel *c, spx_room *room) {
    for (const subscriber *s = c->first; s; s = s->next) {
        if (s->outlook->room == room) {
            return spx_retain(s->outlook);
        }
    }
    outlook *o = spx_shared_new(sizeof *o, destroy_outlook);
    if (o) {
        o->room = spx_retain(room);
    }
    return o;
}

static spx_err begin_stream(spx_call *call, bool is_websocket) {
    if (is_websocket) {
        SPX_CALL_HEADER(call, "Sec-WebSocket-Version: 13"); /* which a refusal must name */
        call->status = 101;
        return spx_websocket_accept(call->exchange, take_message, &call->problem);
    }
    call->content_type = "text/event-stream";
    SPX_CALL_HEADER(call, "X-Accel-Buffering: no");
    return spx_call_begin_stream(call);
}

static spx_err subscribe(spx_call *call) {
    spx_streams *streams = call->dispatcher->streams;
    const subscriber *wanted = call->state;
    if (streams->is_stopped) {
        return SPX_FAIL(&call->problem, CANCELLED,
                        "The server is stopping. Retry once it is back.");
    }
    channel *c = channel_of(streams, call->open_scene);
    outlook *o = c ? outlook_of(c, call->room) : NULL;
    subscriber *s = o ? spx_alloc(1, sizeof *s) : NULL;
    if (!s || begin_stream(call, wanted->is_websocket)) {
        spx_free(s);
        spx_release(o);
        return spx_no_memory(&call->problem); /* unless the handshake has said why */
    }
    *s = *wanted;
    s->channel = c;
    s->outlook = o;
    s->next = c->first;
    if (s->next) {
        s->next->previous = s;
    }
    c->first = s;
    spx_meter_add(meter_of(s), 1);
    spx_exchange_watch(s->exchange, (spx_exchange_watcher){s, drop, catch_up});
    c->state =
        spx_open_scene_now(c->open_scene); /* if that is news, an update for the others is due */
    catch_up(s);
    return SPX_OK;
}

/* From an event's id, "UID:REVISION", or a bare revision. An id of another scene is LOST. */
static uint64_t read_place(spx_call *call) {
    /* A browser that connects again keeps its URL, and says in the header how far it has come. */
    const char *header = spx_exchange_header(call->exchange, "Last-Event-ID");
    const char *text = header && *header ? header : spx_param(call, "after");
    const char *colon = text ? strchr(text, ':') : NULL, *uid = call->open_scene->uid.text;
    if (!text || (colon && (colon != text + strlen(uid) || strncmp(text, uid, strlen(uid)) != 0))) {
        return LOST;
    }
    const char *digits = colon ? colon + 1 : text;
    if (*digits && !digits[strspn(digits, "0123456789")] && strlen(digits) <= 11) {
        return strtoull(digits, NULL, 10);
    }
    if (text != header) { /* for which an error would stop the browser for good */
        spx_problem_set(&call->problem, SPX_ERR_INVALID_PARAMETER,
                        "'after' is '%.64s'. Give uid:revision, as the last 'change' or 'resync' "
                        "had them, or a revision alone.",
                        text);
    }
    return LOST;
}

spx_err spx_get_stream(spx_call *call) {
    subscriber *wanted = call->state = spx_arena_alloc(&call->arena, 1, sizeof *wanted);
    if (!wanted) {
        return spx_no_memory(&call->problem);
    }
    wanted->exchange = call->exchange;
    wanted->is_websocket = spx_websocket_is_wanted(call->exchange);
    wanted->topics = spx_param_choices(call, "topics", TOPICS, WIND | CHANGES);
    wanted->revision = read_place(call);
    wanted->models_hash = LOST;
    call->then = subscribe;
    SPX_TRY(wanted->topics & STATE ? spx_call_need_room(call) : call->problem.code);
    return spx_call_enter_room(call);
}
