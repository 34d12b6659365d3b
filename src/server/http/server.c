#include "server/http/server.h"

#include <assert.h>

#include "core/base/limits.h"
#include "server/http/connection.h"
#include "server/metrics/meter.h"

spx_http_def spx_http_defaults(void) {
    return (spx_http_def){
        .host = "127.0.0.1",
        .spool_folder = "/var/tmp", /* /tmp is often in memory */
        .max_connections = SPX_MAX_CONNECTIONS,
        .body_budget_bytes = SPX_MAX_BODY_BUDGET_BYTES,
        .reply_budget_bytes = SPX_MAX_REPLY_BUDGET_BYTES,
        .idle_timeout_ms = 75000, /* outlasts a proxy's usual 60 s, so that it closes first */
        .head_timeout_ms = 30000,
        .stall_timeout_ms = (uint64_t)SPX_MAX_READER_STALL_S * 1000,
    };
}

/* ---- Closing ---- */

static void on_waker_closed(uv_handle_t *waker) {
    spx_http_server *server = waker->data;
    spx_buffer_free(&server->reply_head);
    spx_free(server->spool_folder);
    spx_free(server);
}

static void finish_if_unused(spx_http_server *server) {
    if (server->closing && !server->slots) {
        uv_close((uv_handle_t *)&server->waker, on_waker_closed);
    }
}

void spx_http_close(spx_http_server *server) {
    assert(!server->closing);
    server->closing = true;
    spx_listener_close(server->listener);
    for (spx_server_slot *slot = server->slots; slot; slot = slot->next) {
        spx_server_wake(server, slot);
    }
    finish_if_unused(server);
}

/* ---- Slots ---- */

void spx_server_join(spx_http_server *server, spx_server_slot *slot) {
    slot->surplus |= server->admitted_count >= server->def.max_connections;
    ++*(slot->surplus ? &server->surplus_count : &server->admitted_count);
    slot->next = server->slots;
    if (slot->next) {
        slot->next->previous = slot;
    }
    server->slots = slot;
    spx_meter_add(SPX_METER_CONNECTIONS, 1);
    spx_meter_add(SPX_METER_ACCEPTED_CONNECTIONS, 1);
}

void spx_server_leave(spx_http_server *server, spx_server_slot *slot) {
    assert(!slot->woken);
    spx_meter_add(SPX_METER_CONNECTIONS, -1);
    --*(slot->surplus ? &server->surplus_count : &server->admitted_count);
    *(slot->previous ? &slot->previous->next : &server->slots) = slot->next;
    if (slot->next) {
        slot->next->previous = slot->previous;
    }
    finish_if_unused(server);
}

/* Slots woken meanwhile wait for the next turn of the loop, so none can starve the sockets. */
static void run_woken(uv_idle_t *waker) {
    spx_http_server *server = waker->data;
    spx_server_slot *slot = server->first_woken;
    server->first_woken = server->last_woken = NULL;
    uv_idle_stop(waker);
    while (slot) {
        spx_server_slot *next = slot->next_woken;
        slot->woken = false;
        spx_connection_run(slot->connection);
        slot = next;
    }
}

void spx_server_wake(spx_http_server *server, spx_server_slot *slot) {
    if (slot->woken) {
        return;
    }
    slot->woken = true;
    slot->next_woken = NULL;
    *(server->last_woken ? &server->last_woken->next_woken : &server->first_woken) = slot;
    server->last_woken = slot;
    uv_idle_start(&server->waker, run_woken);
}

/* ---- Listening ---- */

static bool on_client(void *server, int socket, bool is_on_spare) {
    return spx_connection_open(server, socket, is_on_spare);
}

static spx_http_server *new_server(uv_loop_t *loop, const spx_http_def *def) {
    spx_http_server *server = spx_alloc(1, sizeof *server);
    char *spool_folder = spx_duplicate(def->spool_folder);
    if (!server || !spool_folder) {
        spx_free(server);
        spx_free(spool_folder);
        return NULL;
    }
    server->def = *def;
    server->loop = loop;
    server->spool_folder = spool_folder;
    server->bodies = (spx_body_store){loop, spool_folder, def->body_budget_bytes};
    uv_idle_init(loop, &server->waker);
    server->waker.data = server;
    return server;
}

spx_err spx_http_listen(uv_loop_t *loop, const spx_http_def *def, spx_http_server **out,
                        spx_problem *problem) {
    assert(def->host && def->spool_folder && def->on_head && def->on_request && def->on_fault);
    *out = NULL;
    spx_http_server *server = new_server(loop, def);
    if (!server) {
        return spx_no_memory(problem);
    }
    spx_err err = spx_listener_open(loop, def->host, def->port, on_client, server,
                                    &server->listener, problem);
    if (err) {
        spx_http_close(server);
        return err;
    }
    *out = server;
    return SPX_OK;
}

int spx_http_port(const spx_http_server *server) {
    return spx_listener_port(server->listener);
}
