#include "server/handlers/wind/long_poll.h"

#include "server/handlers/wind/room_call.h"
#include "server/metrics/meter.h"

/* In its call's arena. */
typedef struct spx_poll {
    spx_call *call;
    uint64_t revision, timeout_ms;
    uv_timer_t timer;
    struct spx_poll *previous, *next;
} spx_poll;

static void free_call(uv_handle_t *timer) {
    spx_call_free(((spx_poll *)timer->data)->call);
}

static void answer(void *user) {
    spx_poll *poll = user;
    *(poll->previous ? &poll->previous->next : &poll->call->dispatcher->polls->first) = poll->next;
    if (poll->next) {
        poll->next->previous = poll->previous;
    }
    spx_meter_add(SPX_METER_POLLS, -1);
    spx_call_tell_wind(poll->call);
    spx_call_answer(poll->call);
    uv_close((uv_handle_t *)&poll->timer, free_call);
}

static void time_out(uv_timer_t *timer) {
    answer(timer->data);
}

static bool is_due(const spx_polls *polls, const spx_poll *poll) {
    return polls->is_stopped || poll->call->room->revision != poll->revision;
}

static spx_err park(spx_call *call) {
    spx_polls *polls = call->dispatcher->polls;
    spx_poll *poll = call->state;
    call->is_parked = true;
    spx_release(call->snapshot); /* which would keep old tiles in the scene's file */
    call->snapshot = NULL;
    poll->next = polls->first;
    if (poll->next) {
        poll->next->previous = poll;
    }
    polls->first = poll;
    spx_meter_add(SPX_METER_POLLS, 1);
    uv_timer_init(polls->loop, &poll->timer);
    poll->timer.data = poll;
    uv_timer_start(&poll->timer, time_out, poll->timeout_ms, 0);
    spx_exchange_watch(call->exchange, (spx_exchange_watcher){poll, answer, NULL});
    if (is_due(polls, poll)) { /* since the handler looked, perhaps from a pool */
        answer(poll);
    }
    return SPX_OK;
}

spx_err spx_poll_ask(spx_call *call, uint64_t revision, double timeout_s) {
    spx_poll *poll = call->state = spx_arena_alloc(&call->arena, 1, sizeof *poll);
    if (!poll) {
        return spx_no_memory(&call->problem);
    }
    *poll = (spx_poll){call, revision, .timeout_ms = (uint64_t)ceil(timeout_s * 1000)};
    call->then = park;
    return SPX_OK;
}

void spx_polls_update(spx_polls *polls) {
    for (spx_poll *poll = polls->first, *next; poll; poll = next) {
        next = poll->next;
        if (is_due(polls, poll)) {
            answer(poll);
        }
    }
}

void spx_polls_stop(spx_polls *polls) {
    polls->is_stopped = true;
    spx_polls_update(polls);
}
