#include "transport/fetcher.h"

#include <stdio.h>

#include "core/base/json_write.h"
#include "core/bin_format/bundle.h"
#include "state.h"
#include "view.h"

/* Small bundles let the nearest bins show soon, and a new camera take effect soon. */
enum { BUNDLE_BINS = 256, BUNDLE_BYTES = 4 << 20, TURNS = SPX_FETCH_BUNDLE + 1 };

static const double ASK_INTERVAL_S = 0.1;

void spx_fetcher_restart(spx_fetcher *fetcher, spx_remote *remote) {
    spx_http_reset(remote->http, &fetcher->transfer);
    *fetcher = (spx_fetcher){fetcher->view, .is_scene_stale = true, .is_manifest_stale = true};
}

static bool has_changed(const spx_fetcher *f) {
    return f->is_manifest_stale || !spx_rect_is_empty(f->painted);
}

/* Posts the view's drops, and its VIEW_READY unless the scene has changed since the manifest. */
static void post_drops_and_ready(spx_fetcher *f, spx_remote *remote) {
    for (uint32_t type; f->has_manifest && (type = spx_view_next_type(f->view));) {
        if (type == SPX_EVENT_LOAD || (type == SPX_EVENT_VIEW_READY && has_changed(f))) {
            return;
        }
        spx_mailbox_item *item = spx_mailbox_item_new(type, NULL, 0);
        if (!item) {
            spx_remote_fail_on_memory(remote);
            return;
        }
        item->event.size = sizeof item->event;
        spx_view_poll(f->view, &item->event);
        if (type == SPX_EVENT_DROP) {
            spx_mailbox_post(remote->box, item);
        } else {
            spx_mailbox_post_for_camera(remote->box, item, f->camera_number);
        }
    }
}

/* The bin may have changed since its manifest, so the event tells of the bytes that came. */
static spx_err post_load(spx_fetcher *f, spx_remote *remote, const spx_bundle *bundle,
                         uint32_t index, spx_problem *problem) {
    spx_bundle_entry entry;
    spx_bin bin;
    SPX_TRY(spx_bundle_at(bundle, index, &entry, problem));
    SPX_TRY(spx_bin_open(bundle->data + entry.offset, entry.size, &bin, problem));
    const spx_want *want = spx_view_next_load(f->view, &(size_t){0});
    if (bin.header.x != want->place.x || bin.header.z != want->place.z ||
        bin.header.set != want->place.set) {
        return SPX_FAIL(problem, INVALID_BUFFER, "It sent another bin than was asked for.");
    }
    const spx_bytes *applied;
    SPX_TRY(spx_match_apply(spx_view_match(f->view), &bin, &applied, problem));
    spx_mailbox_item *item = spx_mailbox_item_new(
        SPX_EVENT_LOAD, applied ? applied->data : bin.data, applied ? applied->size : entry.size);
    if (!item) {
        spx_release(applied);
        spx_remote_fail_on_memory(remote);
        return SPX_ERR_NO_MEMORY;
    }
    spx_event_t *event = &item->event;
    event->size = sizeof *event;
    spx_view_poll(f->view, event);
    spx_view_amend(f->view, event->slot, entry.hash);
    event->hash = entry.hash;
    event->count = bin.header.count;
    event->path = NULL;
    if (applied) {
        spx_load_describe(event, applied);
    }
    spx_release(applied);
    spx_mailbox_post(remote->box, item);
    return SPX_OK;
}

static spx_err take_bundle(spx_fetcher *f, spx_remote *remote, spx_problem *problem) {
    spx_bundle bundle;
    SPX_TRY(spx_bundle_open(f->transfer.body.data, f->transfer.body.size, &bundle, problem));
    if (bundle.count != f->bundle_count) {
        return SPX_FAIL(problem, INVALID_BUFFER, "It sent %u buffers for %u bins.", bundle.count,
                        f->bundle_count);
    }
    for (uint32_t i = 0; i < bundle.count && !*remote->fault.text; i++) {
        SPX_TRY(post_load(f, remote, &bundle, i, problem));
        post_drops_and_ready(f, remote); /* a load may have made a drop due */
    }
    return SPX_OK;
}

static void take_reply(spx_fetcher *f, spx_remote *remote) {
    const char *text = spx_buffer_text(&f->transfer.body);
    size_t size = f->transfer.body.size;
    spx_problem problem = {0};
    if (f->turn == SPX_FETCH_MANIFEST && f->transfer.status == 422) {
        spx_fault fault = spx_remote_explain(remote, &f->transfer);
        spx_mailbox_post_for_camera(remote->box, spx_fault_item(SPX_EVENT_VIEW_REFUSED, &fault),
                                    f->camera_number);
        f->has_manifest = false;
    } else if (f->transfer.status != 200) {
        spx_remote_fail(remote, spx_remote_explain(remote, &f->transfer));
    } else if (f->turn == SPX_FETCH_SCENE) {
        spx_remote_post(remote, SPX_EVENT_SCENE, text, size);
        if (*remote->room.text && spx_view_set_scene(f->view, text, size) != SPX_SUCCESS) {
            spx_remote_fail_on_reply(remote, spx_get_error());
        }
    } else if (f->turn == SPX_FETCH_MANIFEST) {
        f->has_manifest = spx_view_set_manifest(f->view, text, size) == SPX_SUCCESS;
        if (!f->has_manifest) {
            spx_remote_fail_on_reply(remote, spx_get_error());
        }
    } else if (take_bundle(f, remote, &problem)) {
        spx_remote_fail_on_reply(remote, problem.detail);
    }
}

static bool may_ask(spx_fetcher *f, spx_remote *remote) {
    bool is_due = spx_remote_is_due(remote, f->asked_s[f->turn] + ASK_INTERVAL_S);
    f->asked_s[f->turn] = is_due ? spx_uptime_s() : f->asked_s[f->turn];
    return is_due;
}

static void ask_for_scene(spx_fetcher *f, spx_remote *remote) {
    if (f->is_scene_stale && may_ask(f, remote)) {
        f->is_scene_stale = false;
        spx_remote_start(remote, &f->transfer, "", NULL);
    }
}

/* After paint alone, it asks only for the part that was painted. */
static void ask_for_manifest(spx_fetcher *f, spx_remote *remote) {
    spx_camera_request camera_request;
    spx_mailbox_get_camera(remote->box, &camera_request);
    bool has_moved = camera_request.number != f->camera_number;
    if (!camera_request.number || !(has_moved || has_changed(f)) ||
        !spx_mailbox_has_room_for_bins(remote->box) || !may_ask(f, remote)) {
        return;
    }
    char path[80] = "visible";
    if (f->has_manifest && !f->is_manifest_stale && !has_moved) {
        spx_box metres = spx_rect_squares(f->painted, 1);
        snprintf(path, sizeof path, "visible?rect=%d,%d,%d,%d", metres.x0, metres.z0, metres.x1,
                 metres.z1);
    }
    f->is_manifest_stale = false;
    f->painted = (spx_rect){0};
    f->camera_number = camera_request.number;
    spx_remote_start(remote, &f->transfer, path, camera_request.request);
}

static void ask_for_bundle(spx_fetcher *f, spx_remote *remote) {
    if (!f->has_manifest || spx_view_next_type(f->view) != SPX_EVENT_LOAD ||
        !spx_mailbox_has_room_for_bins(remote->box)) {
        return;
    }
    spx_buffer body = {0};
    spx_put_object(&body, NULL);
    spx_put_array(&body, "bins");
    size_t cursor = 0;
    uint64_t size_bytes = 0;
    for (f->bundle_count = 0; f->bundle_count < BUNDLE_BINS && size_bytes < BUNDLE_BYTES;
         f->bundle_count++) {
        const spx_want *want = spx_view_next_load(f->view, &cursor);
        if (!want) {
            break;
        }
        spx_put_object(&body, NULL);
        spx_put_integer(&body, "x", want->place.x);
        spx_put_integer(&body, "z", want->place.z);
        spx_put_string(&body, "set", spx_words_at(SPX_BIN_SETS, (int)want->place.set).text);
        spx_put_integer(&body, "lod", want->lod);
        spx_end_object(&body);
        size_bytes += want->size_bytes;
    }
    spx_end_array(&body);
    spx_end_object(&body);
    if (body.failed) {
        spx_remote_fail_on_memory(remote);
    } else {
        spx_remote_start(remote, &f->transfer, "buffers", spx_buffer_text(&body));
    }
    spx_buffer_free(&body);
}

static void pass_turn(spx_fetcher *f) {
    f->turn = (spx_fetch)((f->turn + 1) % TURNS);
}

void spx_fetcher_step(spx_fetcher *fetcher, spx_remote *remote) {
    static void (*const ask[TURNS])(spx_fetcher *, spx_remote *) = {ask_for_scene, ask_for_manifest,
                                                                    ask_for_bundle};
    if (fetcher->transfer.state == SPX_DONE) {
        take_reply(fetcher, remote);
        spx_http_reset(remote->http, &fetcher->transfer);
        pass_turn(fetcher);
    }
    if (fetcher->transfer.state == SPX_IDLE) { /* a bundle under way must stay the next loads */
        spx_view_set_match(fetcher->view,
                           (spx_match){remote->state, spx_view_match(fetcher->view).species});
        post_drops_and_ready(fetcher, remote);
    }
    for (int i = 0; i < TURNS && fetcher->transfer.state == SPX_IDLE && !*remote->fault.text; i++) {
        ask[fetcher->turn](fetcher, remote);
        if (fetcher->transfer.state == SPX_IDLE) {
            pass_turn(fetcher);
        }
    }
}
