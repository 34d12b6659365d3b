#include "server/http/head.h"

#include <string.h>
#include <strings.h>

#include "core/base/limits.h"

static char *text_at(const spx_head *head, size_t offset) {
    return (char *)head->text.data + offset;
}

spx_err spx_head_add(spx_head *head, const char *text, size_t size, spx_problem *problem) {
    spx_buffer_add(&head->text, text, size);
    return head->text.failed ? spx_no_memory(problem) : SPX_OK;
}

static spx_err end_text(spx_head *head, spx_problem *problem) {
    return spx_head_add(head, "", 1, problem);
}

spx_err spx_head_end_target(spx_head *head, spx_problem *problem) {
    SPX_TRY(end_text(head, problem));
    head->line_start = (uint32_t)head->text.size;
    return SPX_OK;
}

spx_err spx_head_end_name(spx_head *head, spx_problem *problem) {
    const char *name = text_at(head, head->line_start);
    if (!*name || strpbrk(name, " \t")) {
        return SPX_FAIL(problem, BAD_REQUEST,
                        "A header's name is empty or holds a space. Write it as 'Name: value'.");
    }
    return end_text(head, problem);
}

spx_err spx_head_end_value(spx_head *head, spx_problem *problem) {
    if (head->headers.count == (size_t)SPX_LIMIT(HEADERS)) {
        return SPX_FAIL(problem, HEAD_TOO_LARGE,
                        "The request has more than %d headers (the limit 'headers'). Send fewer.",
                        SPX_LIMIT(HEADERS));
    }
    /* The NUL after the name ends this. */
    while (head->text.data[head->text.size - 1] == ' ' ||
           head->text.data[head->text.size - 1] == '\t') {
        head->text.size--;
    }
    SPX_TRY(end_text(head, problem));
    uint32_t name = head->line_start;
    spx_header header = {name, name + (uint32_t)strlen(text_at(head, name)) + 1};
    head->line_start = (uint32_t)head->text.size;
    return SPX_PUSH(&head->headers, header) ? SPX_OK : spx_no_memory(problem);
}

/* The first header of that name from `start` on, or the count of headers. */
static size_t find_from(const spx_head *head, size_t start, const char *name) {
    for (size_t i = start; i < head->headers.count; i++) {
        const char *other = text_at(head, head->headers.items[i].name);
        if ((*other | 0x20) == (*name | 0x20) && strcasecmp(other, name) == 0) {
            return i;
        }
    }
    return head->headers.count;
}

const char *spx_head_find(const spx_head *head, const char *name) {
    size_t i = find_from(head, 0, name);
    return i < head->headers.count ? text_at(head, head->headers.items[i].value) : NULL;
}

static void repeat_text(spx_head *head, size_t offset, size_t size) {
    uint8_t *copy = spx_buffer_extend(&head->text, size);
    if (copy) {
        memcpy(copy, text_at(head, offset), size);
    }
}

static size_t find_repeat(const spx_head *head, size_t first, size_t start) {
    return find_from(head, start, text_at(head, head->headers.items[first].name));
}

/* Gives a header the values of its later namesakes, and removes those. */
static spx_err join_repeats(spx_head *head, size_t first, spx_problem *problem) {
    spx_header *headers = head->headers.items;
    size_t i = find_repeat(head, first, first + 1);
    if (i == head->headers.count) {
        return SPX_OK;
    }
    if (strcasecmp(text_at(head, headers[first].name), "Host") == 0) {
        return SPX_FAIL(problem, BAD_REQUEST, "The request has two Host headers. Send one.");
    }
    uint32_t joined = (uint32_t)head->text.size;
    repeat_text(head, headers[first].value, strlen(text_at(head, headers[first].value)));
    for (; i < head->headers.count; i = find_repeat(head, first, i)) {
        spx_buffer_add_text(&head->text, ", ");
        repeat_text(head, headers[i].value, strlen(text_at(head, headers[i].value)));
        head->headers.count--;
        memmove(&headers[i], &headers[i + 1], (head->headers.count - i) * sizeof *headers);
    }
    SPX_TRY(end_text(head, problem));
    headers[first].value = joined;
    return SPX_OK;
}

static spx_err settle_headers(spx_head *head, bool needs_host, spx_problem *problem) {
    for (size_t i = 0; i < head->headers.count; i++) {
        SPX_TRY(join_repeats(head, i, problem));
    }
    if (needs_host && !spx_head_find(head, "Host")) {
        return SPX_FAIL(problem, BAD_REQUEST, "An HTTP/1.1 request needs a Host header. Add one.");
    }
    return SPX_OK;
}

/* RFC 9112, 3.2.2: the host in an absolute target overrides the Host header. */
static spx_err replace_host(spx_head *head, size_t offset, size_t size, spx_problem *problem) {
    spx_header host = {.name = (uint32_t)head->text.size};
    spx_buffer_add(&head->text, "Host", sizeof "Host");
    host.value = (uint32_t)head->text.size;
    repeat_text(head, offset, size);
    SPX_TRY(end_text(head, problem));
    size_t i = find_from(head, 0, "Host");
    if (i < head->headers.count) {
        head->headers.items[i] = host;
        return SPX_OK;
    }
    return SPX_PUSH(&head->headers, host) ? SPX_OK : spx_no_memory(problem);
}

static size_t scheme_length(const char *target) {
    if (strncasecmp(target, "http://", 7) == 0) {
        return 7;
    }
    return strncasecmp(target, "https://", 8) == 0 ? 8 : 0;
}

/* Finds where the path starts. */
static spx_err settle_target(spx_head *head, size_t *out_offset, spx_problem *problem) {
    const char *target = text_at(head, 0);
    if (strchr(target, '#')) {
        return SPX_FAIL(problem, BAD_REQUEST,
                        "The request's target holds '#'. Leave a fragment out, or write %%23.");
    }
    if (*target == '/' || strcmp(target, "*") == 0) {
        return SPX_OK;
    }
    size_t start = scheme_length(target);
    size_t size = strcspn(target + start, "/?@");
    if (start == 0 || size == 0 || target[start + size] == '@') {
        return SPX_FAIL(problem, BAD_REQUEST,
                        "The request's target must be a path, or an http URL with a host and no "
                        "user. Send one such as '/'.");
    }
    *out_offset = start + size;
    return replace_host(head, start, size, problem);
}

spx_err spx_head_settle(spx_head *head, bool needs_host, spx_problem *problem) {
    head->path = head->query = "";
    if (head->line_start == 0) {
        return SPX_OK;
    }
    size_t path_offset = 0;
    spx_err headers_err = settle_headers(head, needs_host, problem);
    spx_err target_err = settle_target(head, &path_offset, problem);
    char *path = text_at(head, path_offset);
    if (target_err && *path != '/') {
        return headers_err ? headers_err : target_err; /* unshown, since it may hold a password */
    }
    char *mark = strchr(path, '?');
    if (mark) {
        *mark = '\0';
        head->query = mark + 1;
    }
    head->path = *path ? path : "/";
    return headers_err ? headers_err : target_err;
}

void spx_head_free(spx_head *head) {
    spx_buffer_free(&head->text);
    spx_free(head->headers.items);
}
