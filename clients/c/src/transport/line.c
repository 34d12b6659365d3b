#include "transport/line.h"

#include <stdio.h>
#include <string.h>

char *spx_line_url(const spx_line *line, const char *path) {
    spx_buffer url = {0};
    spx_buffer_add_text(&url, line->server_url);
    if (*path != '/') {
        spx_buffer_printf(&url, "/v1/scenes/%s%s", line->scene.text,
                          *path && *path != '?' ? "/" : "");
    }
    spx_buffer_add_text(&url, path);
    if (url.failed) {
        spx_buffer_free(&url);
    }
    return (char *)url.data;
}

void spx_line_start(spx_line *line, spx_transfer *transfer, const char *path, const char *json) {
    char *url = spx_line_url(line, path);
    if (url) {
        spx_transfer_def def = {json ? "POST" : "GET", url, json, .patience_s = line->patience_s};
        spx_http_start(line->http, transfer, &def);
    } else {
        spx_line_break_on_memory(line);
    }
    spx_free(url);
}

bool spx_line_is_due(spx_line *line, double time_s) {
    bool is_due = spx_uptime_s() >= time_s;
    line->wake_s = is_due ? line->wake_s : fmin(line->wake_s, time_s);
    return is_due;
}

/* A password in the URL stays out of messages, which end up in logs. */
static const char *shown_address(const spx_line *line) {
    const char *at = strrchr(line->server_url, '@');
    return at ? at + 1 : line->server_url;
}

spx_fault spx_line_explain(const spx_line *line, const spx_transfer *transfer) {
    spx_fault fault = {.status = transfer->status};
    if (!transfer->status) {
        snprintf(fault.text, sizeof fault.text,
                 "No answer from %s. %s. Check the address, and that spinifexd is running there.",
                 shown_address(line), transfer->failure);
        return fault;
    }
    spx_problem problem = {0};
    spx_json json;
    spx_document_parse(spx_buffer_text(&transfer->body), transfer->body.size, &json, &problem);
    snprintf(fault.text, sizeof fault.text, "%s answered %u. %s", shown_address(line), fault.status,
             spx_json_string(spx_json_at(&json, "detail"), SIZE_MAX,
                             "Check that it leads to a running Spinifex server."));
    spx_json_free(&json);
    return fault;
}

void spx_line_break(spx_line *line, spx_fault fault) {
    if (!*line->fault.text) {
        line->fault = fault;
    }
}

void spx_line_break_on_memory(spx_line *line) {
    spx_line_break(line, (spx_fault){0, "Memory ran out. Free some."});
}

void spx_line_break_on_reply(spx_line *line, const char *cause) {
    spx_fault fault = {0};
    snprintf(fault.text, sizeof fault.text, "%s does not answer as a Spinifex server does. %s",
             shown_address(line), cause);
    spx_line_break(line, fault);
}

void spx_line_tell(spx_line *line, uint32_t type, const void *data, size_t size) {
    if (!spx_mailbox_post(line->box, spx_letter_new(type, data, size))) {
        spx_line_break_on_memory(line);
    }
}

spx_letter *spx_fault_letter(uint32_t type, const spx_fault *fault) {
    spx_letter *letter = spx_letter_new(type, fault->text, strlen(fault->text));
    if (letter) {
        letter->event.status = fault->status;
    }
    return letter;
}
