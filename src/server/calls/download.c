#include "server/calls/download.h"

#include "server/service/log.h"

/* The place that holds this call, or with NULL a free one. NULL if there is none. */
static spx_call **place_of(spx_downloads *downloads, const spx_call *call) {
    for (size_t i = 0; i < (size_t)SPX_LIMIT(EXPORTS); i++) {
        if (downloads->calls[i] == call) {
            return &downloads->calls[i];
        }
    }
    return NULL;
}

static void end(spx_call *call) {
    spx_call **place = place_of(call->dispatcher->downloads, call);
    if (place) {
        *place = NULL;
    }
    if (!call->is_streaming) {
        spx_call_answer(call);
    } else if (call->problem.code) {
        spx_log_line(spx_call_log_level(call), "failed", "%.200s was cut off: %s",
                     spx_exchange_request(call->exchange)->path, call->problem.detail);
        spx_exchange_abort(call->exchange);
    } else {
        spx_exchange_end(call->exchange);
    }
    call->download->free(call->download->user);
    spx_call_free(call);
}

static void give_up(void *user) {
    spx_call *call = user;
    spx_problem_set(&call->problem, SPX_ERR_CANCELLED,
                    "The client has left, or the server is stopping. Retry once it is back.");
    end(call);
}

static void resume(void *user) {
    spx_call *call = user;
    call->is_parked = false;
    if (call->dispatcher->resume(call)) {
        end(call);
    }
}

static void start(spx_call *call) {
    spx_call **place = place_of(call->dispatcher->downloads, NULL);
    if (place) {
        *place = call;
        resume(call);
    } else {
        spx_problem_set(&call->problem, SPX_ERR_OVERLOADED,
                        "The server is sending %d exports (the limit exports). Retry once one has "
                        "ended.",
                        SPX_LIMIT(EXPORTS));
        end(call);
    }
}

static spx_err send_piece(spx_call *call) {
    spx_bytes *piece = spx_bytes_take(&call->out);
    if (!piece) {
        return spx_no_memory(&call->problem);
    }
    if (!call->is_streaming) {
        call->content_type = call->download->content_type;
        spx_call_name_revision(call);
        SPX_CALL_HEADER(call, "Content-Disposition: attachment; filename=\"%s.%s\"",
                        call->open_scene->name.text, call->download->extension);
        SPX_CALL_HEADER(call, "X-Accel-Buffering: no");
        call->is_streaming = spx_call_begin_stream(call) == SPX_OK;
    }
    if (call->is_streaming) {
        spx_exchange_send(call->exchange, piece);
    }
    spx_release(piece);
    return call->problem.code;
}

void spx_download_advance(spx_call *call) {
    if (atomic_load(&call->is_cancelled)) {
        give_up(call);
    } else if (!call->problem.code && !place_of(call->dispatcher->downloads, call)) {
        start(call);
    } else if (call->problem.code || (!call->out.size && !call->out.failed) || send_piece(call)) {
        end(call);
    } else if (spx_exchange_backlog(call->exchange) < (size_t)SPX_LIMIT(READER_BACKLOG_BYTES)) {
        resume(call);
    } else {
        call->is_parked = true;
        spx_exchange_watch(call->exchange, (spx_exchange_watcher){call, give_up, resume});
    }
}

void spx_downloads_stop(spx_downloads *downloads) {
    for (size_t i = 0; i < SPX_COUNT(downloads->calls); i++) {
        if (downloads->calls[i] && downloads->calls[i]->is_parked) {
            give_up(downloads->calls[i]);
        }
    }
}
