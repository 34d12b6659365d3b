#include "transport/session.h"

#include <stdio.h>
#include <string.h>

#include "core/base/hash.h"
#include "core/match/match_read.h"

enum { FIRST_PINGS = 8, MAX_MESSAGE_BYTES = 1 << 20 };

static const double PING_INTERVAL_S = 10;
static const double STREAM_TIMEOUT_S = 35; /* three heartbeats, and a little */
static const double FIRST_RETRY_S = 0.1, LAST_RETRY_S = 5;

static void take_ping(spx_session *s) {
    const spx_transfer *ping = &s->ping;
    if (ping->status != 200) {
        spx_remote_fail(&s->remote, spx_remote_explain(&s->remote, ping));
        return;
    }
    spx_problem problem = {0};
    spx_json json;
    spx_document_parse(spx_buffer_text(&ping->body), ping->body.size, &json, &problem);
    double server_s = spx_json_number(spx_json_need(&json, "time"), 0, 1e11, 0);
    spx_json_free(&json);
    if (problem.code) {
        spx_remote_fail_on_reply(&s->remote, problem.detail);
        return;
    }
    bool is_enough = ++s->ping_count >= FIRST_PINGS;
    spx_mailbox_add_sample(s->remote.box, ping->started_s, server_s, ping->last_byte_s, is_enough);
    s->next_ping_s = is_enough ? ping->last_byte_s + PING_INTERVAL_S : 0;
    if (s->ping_count > FIRST_PINGS) {
        s->failure_count = 0;
    }
}

static void sync_clock(spx_session *s) {
    if (s->ping.state == SPX_DONE) {
        take_ping(s);
        spx_http_reset(s->remote.http, &s->ping);
    }
    if (s->ping.state == SPX_IDLE && spx_remote_is_due(&s->remote, s->next_ping_s)) {
        spx_remote_start(&s->remote, &s->ping, "time", NULL);
    }
}

static void take_change(spx_session *s, const spx_json *json) {
    spx_mailbox_item *item =
        spx_mailbox_item_new(SPX_EVENT_CHANGE, s->events.data.data, s->events.data.size);
    bool is_told = spx_mailbox_post(s->remote.box, item);
    bool is_paint = strcmp(spx_json_string(spx_json_at(json, "kind"), SIZE_MAX, ""), "paint") == 0;
    s->fetcher.is_scene_stale |= !is_told || !is_paint;
    spx_rect dirty = spx_json_rect(spx_json_at(json, "dirty"), (spx_rect){0});
    s->fetcher.is_manifest_stale |= !is_paint || spx_rect_is_empty(dirty);
    s->fetcher.painted = spx_rect_join(s->fetcher.painted, dirty);
}

/* After a fault the stream starts again, with the whole state. */
static void take_state(spx_session *s, const spx_json *json, bool is_whole) {
    const spx_match_state *next;
    if (spx_match_receive(s->remote.state, *json, &next)) {
        spx_remote_fail_on_reply(&s->remote, json->problem->detail);
        return;
    }
    spx_release(s->remote.state);
    s->remote.state = next;
    spx_mailbox_item *item = spx_mailbox_item_new(SPX_EVENT_STATE, NULL, 0);
    if (item) {
        item->state = spx_retain(next);
        item->is_whole = is_whole;
    }
    if (!spx_mailbox_post(s->remote.box, item)) {
        spx_remote_fail_on_memory(&s->remote);
    }
}

static void take_message(spx_session *s) {
    spx_problem problem = {0};
    spx_json json;
    spx_document_parse(s->events.data.data, s->events.data.size, &json, &problem);
    const char *type = spx_json_string(spx_json_need(&json, "type"), SIZE_MAX, "");
    if (problem.code) {
        spx_remote_fail_on_reply(&s->remote, problem.detail);
    } else if (strcmp(type, "wind") == 0) {
        spx_remote_post(&s->remote, SPX_EVENT_WIND, s->events.data.data, s->events.data.size);
    } else if (strcmp(type, "state") == 0 || strcmp(type, "state_change") == 0) {
        take_state(s, &json, strcmp(type, "state") == 0);
    } else if (strcmp(type, "change") == 0) {
        take_change(s, &json);
    } else if (strcmp(type, "models") == 0) {
        s->fetcher.is_scene_stale = true;
        s->fetcher.is_manifest_stale = true; /* culling goes by the models */
    } else if (strcmp(type, "resync") == 0) {
        if (!s->is_connected) {
            spx_remote_post(&s->remote, SPX_EVENT_CONNECTED, NULL, 0);
        }
        s->is_connected = true;
        s->has_told_fault = false;
        spx_fetcher_restart(&s->fetcher, &s->remote);
    }
    spx_json_free(&json);
}

static void read_stream(spx_session *s) {
    spx_buffer *body = &s->stream.body;
    size_t used = 0;
    for (const uint8_t *end; (end = memchr(body->data + used, '\n', body->size - used));) {
        size_t length = (size_t)(end - body->data) - used;
        if (spx_sse_read_line(&s->events, (const char *)body->data + used, length) &&
            s->events.data.size) {
            take_message(s);
        }
        used += length + 1;
    }
    body->size -= used;
    memmove(body->data, body->data + used, body->size + 1);
    size_t most = *s->remote.room.text ? SPX_MAX_JSON_BYTES /* any state */ : MAX_MESSAGE_BYTES;
    if (s->events.data.failed) {
        spx_remote_fail_on_memory(&s->remote);
    } else if (body->size + (s->events.is_whole ? 0 : s->events.data.size) > most) {
        spx_remote_fail_on_reply(&s->remote, "A message on its stream has no end.");
    }
}

static void follow_stream(spx_session *s) {
    if (s->stream.state == SPX_IDLE && s->ping_count >= FIRST_PINGS) {
        const char *room = s->remote.room.text;
        char path[128];
        snprintf(path, sizeof path, "stream?topics=wind,changes,models%s%s",
                 *room ? ",state&room=" : "", room);
        spx_remote_start(&s->remote, &s->stream, path, NULL);
    }
    if (s->stream.status == 200 && s->stream.body.size) {
        s->stream.timeout_s = fmax(s->remote.timeout_s, STREAM_TIMEOUT_S);
        read_stream(s);
    }
    if (s->stream.state == SPX_DONE && s->stream.status == 200) {
        spx_remote_fail(&s->remote,
                        (spx_fault){0, "The server ended the stream: it is stopping, or "
                                       "the scene or room was deleted."});
    } else if (s->stream.state == SPX_DONE) {
        spx_remote_fail(&s->remote, spx_remote_explain(&s->remote, &s->stream));
    }
}

static void post_reply(spx_session *s) {
    spx_mailbox_item *reply = s->request;
    spx_buffer_free(&reply->data);
    reply->event.status = s->request_transfer.status;
    if (s->request_transfer.status) {
        reply->data = s->request_transfer.body;
        s->request_transfer.body = (spx_buffer){0};
    } else {
        spx_buffer_add_text(&reply->data,
                            spx_remote_explain(&s->remote, &s->request_transfer).text);
    }
    if (s->request_transfer.status / 100 == 2 && s->ping_count == 0) {
        s->next_ping_s = 0; /* it may have made the scene or room that was missing */
    }
    s->request = NULL;
    spx_mailbox_post(s->remote.box, reply);
    spx_http_reset(s->remote.http, &s->request_transfer);
}

static void send_requests(spx_session *s) {
    if (s->request_transfer.state == SPX_DONE) {
        post_reply(s);
    }
    if (!s->request && (s->request = spx_mailbox_take_request(s->remote.box))) {
        const spx_mailbox_item *r = s->request;
        spx_transfer_def def = {r->method, r->url, (const char *)r->data.data, s->remote.timeout_s,
                                .is_once = strcmp(r->method, "GET") != 0};
        spx_http_start(s->remote.http, &s->request_transfer, &def);
    }
}

static void disconnect(spx_session *s) {
    spx_http_reset(s->remote.http, &s->ping);
    spx_http_reset(s->remote.http, &s->stream);
    spx_fetcher_restart(&s->fetcher, &s->remote);
    spx_buffer_free(&s->events.data);
    s->is_connected = false;
    s->ping_count = 0;
}

/* It doubles, and is spread so that a server's clients do not all come back at once. */
static double retry_delay_s(unsigned failure_count, double now_s) {
    double delay_s = fmin(FIRST_RETRY_S * (1 << SPX_MIN(failure_count, 16)), LAST_RETRY_S);
    return delay_s * (1 - spx_hash_fraction(spx_hash_mix((uint64_t)(now_s * 1e9))) / 2);
}

/* The caller hears of the first fault, and then only of one of another kind. */
static void recover(spx_session *s) {
    const spx_fault *fault = &s->remote.fault;
    if (!s->has_told_fault || fault->status != s->told_status) {
        s->has_told_fault =
            spx_mailbox_post(s->remote.box, spx_fault_item(SPX_EVENT_DISCONNECTED, fault));
        s->told_status = fault->status;
    }
    disconnect(s);
    double now_s = spx_uptime_s();
    s->next_ping_s = now_s + retry_delay_s(s->failure_count++, now_s);
    s->remote.wake_s = s->next_ping_s;
    s->remote.fault = (spx_fault){0};
}

void spx_session_step(spx_session *session) {
    session->remote.wake_s = INFINITY;
    send_requests(session);
    sync_clock(session);
    follow_stream(session);
    if (session->is_connected) {
        spx_fetcher_step(&session->fetcher, &session->remote);
    }
    if (*session->remote.fault.text) {
        recover(session);
    }
    spx_http_run(session->remote.http, session->remote.wake_s);
}

void spx_session_end(spx_session *session) {
    disconnect(session);
    spx_http_reset(session->remote.http, &session->request_transfer);
    spx_mailbox_item_free(session->request);
}
