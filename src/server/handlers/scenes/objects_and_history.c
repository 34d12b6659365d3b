/* What people did to a scene: its objects, and its history. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "core/base/json_write.h"
#include "core/scene/objects.h"
#include "core/world/object_list.h"
#include "server/calls/change.h"
#include "server/calls/page.h"
#include "server/calls/query.h"
#include "server/handlers/scenes/handlers.h"

enum { OBJECTS_A_PAGE = 1000, EDITS_A_PAGE = 100 };
enum { SORTING_COST = 8 };      /* of an object, in instances grown */
enum { PAGE_BYTES = 16 << 20 }; /* a page of large shapes ends early once it is past this */

/* The objects that a query lists, by id. Shared; it borrows them from its snapshot. */
typedef struct selection {
    spx_shared shared;
    spx_object_list found;
} selection;

static void destroy_selection(void *self) {
    spx_free(((selection *)self)->found.items);
}

static const selection *select_objects(spx_call *call) {
    const spx_scene *scene = call->snapshot->world.scene;
    spx_rect rect = spx_param_rect(call, "rect", (spx_rect){0});
    const char *origin = spx_param_label(call, "origin", SPX_ORIGIN_BYTES);
    bool is_everywhere = spx_rect_is_empty(rect);
    if (call->problem.code ||
        spx_call_weigh(call, is_everywhere ? (double)scene->objects.count * SORTING_COST : 0)) {
        return NULL;
    }
    selection *s = spx_shared_new(sizeof *s, destroy_selection);
    if (!s || !spx_object_list_select(scene, rect, origin, &s->found)) {
        spx_release(s);
        spx_no_memory(&call->problem);
        return NULL;
    }
    return s;
}

spx_err spx_get_objects(spx_call *call) {
    spx_page page;
    SPX_TRY(spx_page_read(call, OBJECTS_A_PAGE, &page));
    size_t place = (size_t)spx_text_integer(call, "page", *page.cursor ? page.cursor : NULL, 0,
                                            SPX_MAX_OBJECTS, 0);
    const selection *kept = spx_page_recall(call, 0), *s = kept ? kept : select_objects(call);
    if (!s) {
        return call->problem.code;
    }
    spx_call_begin_document(call, call->snapshot);
    spx_put_array(&call->out, "objects");
    size_t end = SPX_MIN(s->found.count, place + page.limit);
    for (; place < end && call->out.size < PAGE_BYTES; place++) {
        spx_object_write(s->found.items[place], NULL, &call->out);
    }
    char cursor[24];
    snprintf(cursor, sizeof cursor, "%zu", place);
    if (place < s->found.count && !kept) {
        spx_page_keep(call, 0, s, s->found.room * sizeof *s->found.items);
    }
    spx_page_end(call, place < s->found.count ? cursor : NULL);
    spx_release(s);
    return call->problem.code;
}

spx_err spx_get_object(spx_call *call) {
    const char *id = spx_call_param(call, "id");
    const spx_object *object = spx_object_set_get(&call->snapshot->world.scene->objects, id);
    if (!object) {
        return SPX_FAIL(&call->problem, NOT_FOUND,
                        "The scene has no object '%s'. GET objects lists them.", id);
    }
    spx_object_write(object, NULL, &call->out);
    return SPX_OK;
}

typedef struct history_page {
    spx_buffer *out;
    size_t room;
    char next[24]; /* the revision that did not fit, or empty */
} history_page;

static spx_err write_edit(void *user, const spx_log_row *row) {
    history_page *c = user;
    if (c->room == 0) {
        snprintf(c->next, sizeof c->next, "%" PRIu64, row->change.revision);
        return SPX_OK;
    }
    c->room--;
    spx_put_object(c->out, NULL);
    spx_change_write(&row->change, c->out);
    spx_put_string(c->out, "group", row->group);
    if (row->step_revision) {
        spx_put_integer(c->out, "step", (int64_t)row->step_revision);
    } else {
        spx_put_string(c->out, "step", NULL);
    }
    spx_put_bool(c->out, "undone", row->is_undone);
    spx_put_string(c->out, "step_author", row->step_author);
    spx_put_raw(c->out, "summary", row->summary ? row->summary : "null");
    spx_end_object(c->out);
    return SPX_OK;
}

spx_err spx_get_history(spx_call *call) {
    spx_page page;
    const char *author = spx_param_label(call, "author", SPX_AUTHOR_BYTES);
    SPX_TRY(spx_page_read(call, EDITS_A_PAGE, &page));
    int64_t latest = (int64_t)call->snapshot->revision;
    int64_t newest =
        spx_text_integer(call, "page", *page.cursor ? page.cursor : NULL, 1, latest, latest);
    history_page c = {&call->out, page.limit, ""};
    spx_call_begin_document(call, call->snapshot);
    spx_put_array(&call->out, "edits");
    SPX_TRY(spx_open_scene_history(call->open_scene, call->snapshot->revision, (uint64_t)newest,
                                   author, page.limit + 1, write_edit, &c, &call->problem));
    return spx_page_end(call, *c.next ? c.next : NULL);
}
