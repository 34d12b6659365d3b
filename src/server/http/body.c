#include "server/http/body.h"

#include "core/base/exact.h"
#include "core/base/limits.h"
#include "server/http/http.h"

spx_body spx_body_of(spx_body_def def) {
    return (spx_body){.def = def};
}

static spx_err refuse_size(const spx_body *body, spx_problem *problem) {
    if (body->max_bytes == 0) {
        return SPX_FAIL(problem, BODY_TOO_LARGE,
                        "This request takes no body: its limit is 0 bytes. Send it without one.");
    }
    return SPX_FAIL(problem, BODY_TOO_LARGE,
                    "The body is larger than this request's limit of %zu bytes. Send less at a "
                    "time.",
                    body->max_bytes);
}

/* How much more of the budget the body needs, to hold `bytes`. */
static size_t cost_of(const spx_body *body, size_t bytes) {
    return bytes > SPX_MAX(body->charged_bytes, (size_t)SPX_SMALL_BODY_BYTES)
               ? bytes - body->charged_bytes
               : 0;
}

static spx_err check_budget(const spx_body *body, size_t bytes, spx_problem *problem) {
    if (cost_of(body, bytes) > body->def.store->free_bytes) {
        return SPX_FAIL(problem, OVERLOADED,
                        "The server holds as many request bodies as its memory budget allows (the "
                        "limit body_budget_bytes). Retry shortly.");
    }
    return SPX_OK;
}

static spx_err charge(spx_body *body, size_t bytes, spx_problem *problem) {
    SPX_TRY(check_budget(body, bytes, problem));
    size_t cost = cost_of(body, bytes);
    body->def.store->free_bytes -= cost;
    body->charged_bytes += cost;
    return SPX_OK;
}

/* Sets the buffer's room itself, so that the budget counts what is really allocated. */
static spx_err grow_memory(spx_body *body, size_t bytes, spx_problem *problem) {
    SPX_TRY(charge(body, bytes, problem));
    uint8_t *data = spx_resize(body->memory.data, bytes + 1, 1);
    if (!data) {
        return spx_no_memory(problem);
    }
    data[body->memory.size] = '\0';
    body->memory.data = data;
    body->memory.room = bytes + 1;
    return SPX_OK;
}

static spx_err start_spool(spx_body *body, spx_problem *problem) {
    SPX_TRY(charge(body, SPX_SPOOL_MEMORY_BYTES, problem));
    body->spool = spx_spool_new(body->def.store->loop, body->def.store->spool_folder, &body->memory,
                                body->def.on_progress, body->def.user);
    return body->spool ? spx_spool_status(body->spool, problem) : spx_no_memory(problem);
}

/* Makes room for `extra` more bytes. */
static spx_err make_room(spx_body *body, uint64_t extra, spx_problem *problem) {
    if (extra > body->max_bytes - body->size) {
        return refuse_size(body, problem);
    }
    size_t wanted = body->size + (size_t)extra;
    if (body->spool || extra == 0 || wanted < body->memory.room) {
        return SPX_OK;
    }
    if (wanted > SPX_MAX_JSON_BYTES) {
        return start_spool(body, problem);
    }
    size_t most = body->expected_bytes ? body->expected_bytes : body->max_bytes;
    most = SPX_MIN(
        most, (size_t)(wanted > SPX_SMALL_BODY_BYTES ? SPX_MAX_JSON_BYTES : SPX_SMALL_BODY_BYTES));
    size_t doubled = SPX_MIN(2 * body->size, most);
    return grow_memory(body, SPX_MAX(wanted, doubled), problem);
}

spx_err spx_body_expect(spx_body *body, uint64_t size, spx_problem *problem) {
    if (size > body->max_bytes) {
        return refuse_size(body, problem);
    }
    body->expected_bytes = (size_t)size;
    return size > SPX_MAX_JSON_BYTES ? start_spool(body, problem)
                                     : check_budget(body, (size_t)size, problem);
}

spx_err spx_body_add(spx_body *body, const void *data, size_t size, spx_problem *problem) {
    if (size == 0) {
        return SPX_OK;
    }
    SPX_TRY(make_room(body, size, problem));
    body->size += size;
    if (body->spool) {
        spx_spool_add(body->spool, data, size);
    } else {
        spx_buffer_add(&body->memory, data, size);
    }
    return spx_body_status(body, problem);
}

bool spx_body_is_full(const spx_body *body) {
    return body->spool && spx_spool_is_full(body->spool);
}

spx_err spx_body_status(const spx_body *body, spx_problem *problem) {
    return body->spool ? spx_spool_status(body->spool, problem) : SPX_OK;
}

void spx_body_finish(spx_body *body) {
    if (body->spool) {
        spx_spool_finish(body->spool);
    }
}

const uint8_t *spx_body_content(const spx_body *body) {
    return body->spool ? spx_spool_content(body->spool)
                       : (const uint8_t *)spx_buffer_text(&body->memory);
}

void spx_body_free(spx_body *body) {
    body->def.store->free_bytes += body->charged_bytes;
    body->charged_bytes = 0;
    body->size = 0;
    spx_buffer_free(&body->memory);
    spx_spool_free(body->spool);
    body->spool = NULL;
}
