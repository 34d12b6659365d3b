#include "transport/remote.h"

#include <stdio.h>
#include <string.h>

char *spx_remote_url(const spx_remote *remote, const char *path) {
    spx_buffer url = {0};
    spx_buffer_add_text(&url, remote->server_url);
    if (*path != '/') {
        spx_buffer_printf(&url, "/v1/scenes/%s%s", remote->scene.text,
                          *path && *path != '?' ? "/" : "");
    }
    spx_buffer_add_text(&url, path);
    if (url.failed) {
        spx_buffer_free(&url);
    }
    return (char *)url.data;
}

void spx_remote_start(spx_remote *remote, spx_transfer *transfer, const char *path,
                      const char *json) {
    char *url = spx_remote_url(remote, path);
    if (url) {
        spx_transfer_def def = {json ? "POST" : "GET", url, json, .timeout_s = remote->timeout_s};
        spx_http_start(remote->http, transfer, &def);
    } else {
        spx_remote_fail_on_memory(remote);
    }
    spx_free(url);
}

bool spx_remote_is_due(spx_remote *remote, double time_s) {
    bool is_due = spx_uptime_s() >= time_s;
    remote->wake_s = is_due ? remote->wake_s : fmin(remote->wake_s, time_s);
    return is_due;
}

/* A password in the URL stays out of messages, which end up in logs. */
static const char *shown_address(const spx_remote *remote) {
    const char *at = strrchr(remote->server_url, '@');
    return at ? at + 1 : remote->server_url;
}

spx_fault spx_remote_explain(const spx_remote *remote, const spx_transfer *transfer) {
    spx_fault fault = {.status = transfer->status};
    if (!transfer->status) {
        snprintf(fault.text, sizeof fault.text,
                 "No answer from %s. %s. Check the address, and that spinifexd is running there.",
                 shown_address(remote), transfer->failure);
        return fault;
    }
    spx_problem problem = {0};
    spx_json json;
    spx_document_parse(spx_buffer_text(&transfer->body), transfer->body.size, &json, &problem);
    snprintf(fault.text, sizeof fault.text, "%s answered %u. %s", shown_address(remote),
             fault.status,
             spx_json_string(spx_json_at(&json, "detail"), SIZE_MAX,
                             "Check that it leads to a running Spinifex server."));
    spx_json_free(&json);
    return fault;
}

void spx_remote_fail(spx_remote *remote, spx_fault fault) {
    if (!*remote->fault.text) {
        remote->fault = fault;
    }
}

void spx_remote_fail_on_memory(spx_remote *remote) {
    spx_remote_fail(remote, (spx_fault){0, "Memory ran out. Free some."});
}

void spx_remote_fail_on_reply(spx_remote *remote, const char *cause) {
    spx_fault fault = {0};
    snprintf(fault.text, sizeof fault.text, "%s does not answer as a Spinifex server does. %s",
             shown_address(remote), cause);
    spx_remote_fail(remote, fault);
}

void spx_remote_post(spx_remote *remote, uint32_t type, const void *data, size_t size) {
    if (!spx_mailbox_post(remote->box, spx_mailbox_item_new(type, data, size))) {
        spx_remote_fail_on_memory(remote);
    }
}

spx_mailbox_item *spx_fault_item(uint32_t type, const spx_fault *fault) {
    spx_mailbox_item *item = spx_mailbox_item_new(type, fault->text, strlen(fault->text));
    if (item) {
        item->event.status = fault->status;
    }
    return item;
}
