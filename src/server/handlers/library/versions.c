#include "server/handlers/library/versions.h"

#include <inttypes.h>

#include "core/base/json_write.h"
#include "server/calls/page.h"
#include "server/calls/query.h"

enum { VERSIONS_A_PAGE = 1000 };

typedef struct listing {
    spx_buffer *out;
    size_t count, limit;
    int64_t next; /* the number that did not fit, or 0 */
} listing;

static void write_version(void *user, const spx_version *version) {
    listing *l = user;
    if (l->count == l->limit) {
        l->next = version->number;
        return;
    }
    l->count++;
    spx_put_object(l->out, NULL);
    spx_put_integer(l->out, "version", version->number);
    spx_put_string(l->out, "hash", spx_hash_hex(version->hash).text);
    spx_put_string(l->out, "author", version->author);
    spx_put_number(l->out, "time", version->time_s);
    spx_put_string(l->out, "source", version->source);
    spx_put_integer(l->out, "bytes", (int64_t)version->size_bytes);
    spx_buffer_printf(l->out, ",\"url\":\"versions/%" PRId64 "\"}", version->number);
}

size_t spx_list_versions(spx_call *call, const char *kind, const char *name) {
    listing l = {&call->out, .limit = spx_page_size(call, VERSIONS_A_PAGE)};
    int64_t newest = spx_param_integer(call, "page", 1, INT32_MAX, INT32_MAX);
    spx_put_object(l.out, NULL);
    spx_put_array(l.out, "versions");
    spx_library_db_visit_versions(spx_call_context(call)->library_db, kind, name, newest,
                                  l.limit + 1, write_version, &l, &call->problem);
    spx_end_array(l.out);
    if (l.next) {
        spx_buffer_printf(l.out, ",\"next\":\"versions?limit=%zu&page=%" PRId64 "\"", l.limit,
                          l.next);
    } else {
        spx_put_string(l.out, "next", NULL);
    }
    spx_end_object(l.out);
    return l.count;
}

int64_t spx_version_number(spx_call *call) {
    return spx_text_integer(call, "version", spx_call_param(call, "version"), 1, INT32_MAX, 1);
}
