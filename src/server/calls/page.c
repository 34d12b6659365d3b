#include "server/calls/page.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/json_write.h"
#include "server/calls/query.h"

/* A page is named "UID.REVISION.CURSOR". */

size_t spx_page_size(spx_call *call, size_t fallback) {
    spx_param_within(call, "limit", SPX_LIMIT_PAGE_ITEMS);
    int64_t most = SPX_LIMIT(PAGE_ITEMS);
    return (size_t)spx_param_integer(call, "limit", 1, most, SPX_MIN((int64_t)fallback, most));
}

spx_err spx_page_read(spx_call *call, size_t default_limit, spx_page *out) {
    *out = (spx_page){spx_page_size(call, default_limit), ""};
    const char *page = spx_param(call, "page");
    if (!page || call->problem.code) {
        return call->problem.code;
    }
    const char *dot = strchr(page, '.');
    char *end = NULL;
    uint64_t revision = dot ? strtoull(dot + 1, &end, 10) : 0;
    if (!end || *end != '.') {
        return SPX_FAIL(&call->problem, INVALID_PARAMETER,
                        "'page' is not one that this server gave. Follow 'next' as it is.");
    }
    bool is_this_scene =
        strncmp(page, call->open_scene->uid.text, strlen(call->open_scene->uid.text)) == 0;
    const spx_snapshot *snapshot =
        is_this_scene ? spx_open_scene_pinned(call->open_scene, revision) : NULL;
    if (!snapshot) {
        return SPX_FAIL(&call->problem, PAGE_EXPIRED,
                        "A list is kept for up to %d s after each page, and this one has gone. "
                        "Start again from its first page.",
                        SPX_PAGE_LIFE_S);
    }
    spx_release(call->snapshot);
    call->snapshot = snapshot;
    out->cursor = end + 1;
    return spx_open_scene_pin(snapshot, &call->problem);
}

spx_err spx_page_end(spx_call *call, const char *cursor) {
    spx_buffer url = {0};
    if (cursor) {
        spx_buffer_printf(&url, "%s?", call->url.segments[call->url.segment_count - 1]);
        for (size_t i = 0; i < call->url.parameter_count; i++) {
            if (strcmp(call->url.parameters[i].name, "page") != 0) {
                spx_buffer_printf(&url, "%s=", call->url.parameters[i].name);
                spx_url_add_escaped(&url, call->url.parameters[i].value);
                spx_buffer_add_text(&url, "&");
            }
        }
        spx_buffer_printf(&url, "page=%s.%" PRIu64 ".%s", call->open_scene->uid.text,
                          call->snapshot->revision, cursor);
        spx_open_scene_pin(call->snapshot, &call->problem);
    }
    spx_end_array(&call->out);
    spx_put_string(&call->out, "next", cursor ? spx_buffer_text(&url) : NULL);
    spx_end_object(&call->out);
    call->out.failed |= url.failed;
    spx_buffer_free(&url);
    return call->problem.code;
}

static spx_digest key_of(const spx_call *call, size_t part) {
    spx_digest key = {call->snapshot->world.serial, part};
    spx_digest_add_text(&key, call->route->path);
    for (size_t i = 0; i < call->url.parameter_count; i++) {
        if (spx_words_find("page limit", call->url.parameters[i].name) < 0) {
            spx_digest_add_text(&key, call->url.parameters[i].name);
            spx_digest_add_text(&key, call->url.parameters[i].value);
        }
    }
    key.high &= ~UINT64_C(1); /* tiles share the cache, and their keys have this bit set */
    return key;
}

const void *spx_page_recall(spx_call *call, size_t part) {
    return spx_cache_get_for(spx_call_context(call)->grower.cache, SPX_USE_PASSING,
                             key_of(call, part));
}

void spx_page_keep(spx_call *call, size_t part, const void *shared, size_t size_bytes) {
    spx_cache_put_for(spx_call_context(call)->grower.cache, SPX_USE_PASSING, key_of(call, part),
                      shared, size_bytes);
}
