#include "api/stream.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "api/handlers.h"
#include "api/query.h"
#include "base/json_write.h"

#define TOPICS "wind changes"
enum { WIND = 1, CHANGES = 2, MESSAGES_KEPT = 32 };

/* A place in no feed, which leads to a resync. */
#define LOST UINT64_MAX

typedef struct subscriber {
    struct channel *channel;
    spx_exchange *exchange;
    unsigned topics;
    uint64_t revision, wind_revision; /* the last that it has been told of */
    struct subscriber *previous, *next;
} subscriber;

/* A message written once for all of a scene's subscribers. */
typedef struct message {
    uint64_t revision;
    const spx_bytes *bytes;
} message;

/* One scene's subscribers. */
typedef struct channel {
    spx_level *level;
    spx_level_state state;
    message wind, changes[MESSAGES_KEPT];
    subscriber *first;
    struct channel *next;
} channel;

struct spx_streams {
    uv_timer_t heart;
    spx_clock clock;
    channel *first;
    bool is_stopped;
};

/* Starts a Server-Sent Event, up to its JSON's `type`. With a level, it has an id. */
static spx_buffer begin_event(const char *type, const spx_level *level, uint64_t revision) {
    spx_buffer text = {0};
    if (level) {
        spx_buffer_printf(&text, "id: %s:%" PRIu64 "\n", level->uid.text, revision);
    }
    spx_buffer_printf(&text, "event: %s\ndata: ", type);
    spx_put_object(&text, NULL);
    spx_put_string(&text, "type", type);
    if (level) {
        spx_put_string(&text, "uid", level->uid.text);
    }
    return text;
}

static const spx_bytes *end_event(spx_buffer *text) {
    spx_buffer_add_text(text, "}\n\n");
    return spx_bytes_take(text);
}

static const spx_bytes *keep(message *slot, uint64_t revision, spx_buffer *text) {
    spx_release(slot->bytes);
    slot->bytes = end_event(text);
    slot->revision = slot->bytes ? revision : 0;
    return slot->bytes;
}

static const spx_bytes *wind_message(channel *c) {
    if (c->wind.revision == c->state.wind.revision) {
        return c->wind.bytes;
    }
    spx_buffer text = begin_event("wind", NULL, 0);
    spx_wind_write(&c->state.wind, &text);
    return keep(&c->wind, c->state.wind.revision, &text);
}

/* NULL if the feed no longer has it. */
static const spx_bytes *change_message(channel *c, uint64_t revision) {
    message *slot = &c->changes[revision % MESSAGES_KEPT];
    spx_change change;
    if (slot->revision == revision) {
        return slot->bytes;
    }
    if (!spx_level_change(c->level, revision, &change)) {
        return NULL;
    }
    spx_buffer text = begin_event("change", c->level, revision);
    spx_change_write(&change, &text);
    return keep(slot, revision, &text);
}

static bool has_room(const subscriber *s) {
    return spx_exchange_backlog(s->exchange) < SPX_MAX_READER_BACKLOG_BYTES;
}

/* False for want of memory. */
static bool send_bytes(const subscriber *s, const spx_bytes *bytes) {
    if (bytes) {
        spx_exchange_send(s->exchange, bytes);
    }
    return bytes != NULL;
}

static bool send_resync(subscriber *s) {
    const channel *c = s->channel;
    spx_buffer text = begin_event("resync", c->level, c->state.revision);
    spx_put_integer(&text, "revision", (int64_t)c->state.revision);
    const spx_bytes *bytes = end_event(&text);
    bool done = send_bytes(s, bytes);
    spx_release(bytes);
    s->revision = c->state.revision;
    return done;
}

static void drop(void *user) {
    subscriber *s = user;
    *(s->previous ? &s->previous->next : &s->channel->first) = s->next;
    if (s->next) {
        s->next->previous = s->previous;
    }
    spx_exchange_end(s->exchange);
    spx_free(s);
}

/* A subscriber that cannot be told something is dropped, and resumes when it connects again. */
static void catch_up(void *user) {
    subscriber *s = user;
    channel *c = s->channel;
    bool is_well = c->state.is_open;
    if (is_well && (s->topics & WIND) && s->wind_revision != c->state.wind.revision &&
        has_room(s)) {
        is_well = send_bytes(s, wind_message(c));
        s->wind_revision = c->state.wind.revision;
    }
    while (is_well && (s->topics & CHANGES) && s->revision != c->state.revision && has_room(s)) {
        const spx_bytes *next =
            s->revision < c->state.revision ? change_message(c, ++s->revision) : NULL;
        is_well = next ? send_bytes(s, next) : send_resync(s);
    }
    if (!is_well) {
        drop(s);
    }
}

static void update_channel(channel *c, spx_level_state state) {
    bool is_news = state.is_open != c->state.is_open || state.revision != c->state.revision ||
                   state.wind.revision != c->state.wind.revision;
    c->state = state;
    for (subscriber *s = c->first, *next; s && is_news; s = next) {
        next = s->next;
        catch_up(s);
    }
}

static void free_channel(channel *c) {
    spx_release(c->wind.bytes);
    for (size_t i = 0; i < MESSAGES_KEPT; i++) {
        spx_release(c->changes[i].bytes);
    }
    spx_release(c->level);
    spx_free(c);
}

void spx_streams_update(spx_streams *streams) {
    for (channel **link = &streams->first, *c; (c = *link);) {
        update_channel(c, streams->is_stopped ? (spx_level_state){0} : spx_level_now(c->level));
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
    spx_buffer text = begin_event("heartbeat", NULL, 0);
    spx_put_number(&text, "time", spx_clock_now(streams->clock));
    const spx_bytes *bytes = end_event(&text);
    for (const channel *c = streams->first; c; c = c->next) {
        for (const subscriber *s = c->first; s; s = s->next) {
            if (spx_exchange_backlog(s->exchange) ==
                0) { /* behind a backlog its time would be wrong */
                send_bytes(s, bytes);
            }
        }
    }
    spx_release(bytes);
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

static channel *channel_of(spx_streams *streams, spx_level *level) {
    channel *c = streams->first;
    while (c && c->level != level) {
        c = c->next;
    }
    if (!c && (c = spx_alloc(1, sizeof *c))) {
        c->level = spx_retain(level);
        c->next = streams->first;
        streams->first = c;
    }
    return c;
}

static spx_err subscribe(spx_call *call) {
    spx_streams *streams = spx_api_streams(call->api);
    if (streams->is_stopped) {
        return SPX_FAIL(&call->problem, CANCELLED,
                        "The server is stopping. Retry once it is back.");
    }
    channel *c = channel_of(streams, call->level);
    subscriber *s = c ? spx_alloc(1, sizeof *s) : NULL;
    if (!s) {
        return spx_no_memory(&call->problem);
    }
    update_channel(c, spx_level_now(c->level));
    *s = *(const subscriber *)call->state;
    s->channel = c;
    s->next = c->first;
    if (s->next) {
        s->next->previous = s;
    }
    c->first = s;

    call->content_type = "text/event-stream";
    SPX_CALL_HEADER(call, "X-Accel-Buffering: no");
    spx_http_reply head = spx_call_head(call);
    spx_exchange_watch(s->exchange, (spx_exchange_watcher){s, drop, catch_up});
    spx_exchange_begin(s->exchange, &head);
    catch_up(s);
    return SPX_OK;
}

/* From an event's id, "UID:REVISION", or a bare revision. An id of another scene is LOST. */
static uint64_t read_place(spx_call *call) {
    /* A browser that connects again keeps its URL, and says in the header how far it has come. */
    const char *header = spx_exchange_header(call->exchange, "Last-Event-ID");
    const char *text = header && *header ? header : spx_param(call, "after");
    const char *colon = text ? strchr(text, ':') : NULL, *uid = call->level->uid.text;
    if (!text || (colon && (colon != text + strlen(uid) || strncmp(text, uid, strlen(uid)) != 0))) {
        return LOST;
    }
    const char *digits = colon ? colon + 1 : text;
    if (text == header &&
        (!*digits || digits[strspn(digits, "0123456789")] || strlen(digits) > 11)) {
        return LOST; /* an error would stop the browser for good */
    }
    return (uint64_t)spx_text_integer(call, "after", digits, 0, SPX_LAST_REVISION, 0);
}

spx_err spx_get_stream(spx_call *call) {
    subscriber *wanted = call->state = spx_arena_alloc(&call->arena, 1, sizeof *wanted);
    if (!wanted) {
        return spx_no_memory(&call->problem);
    }
    wanted->exchange = call->exchange;
    wanted->topics = spx_param_choices(call, "topics", TOPICS, WIND | CHANGES);
    wanted->revision = read_place(call);
    call->then = subscribe;
    return call->problem.code;
}
