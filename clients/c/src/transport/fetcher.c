#include "transport/fetcher.h"

#include "core/base/json_write.h"
#include "core/bin_format/bundle.h"
#include "view.h"

/* Small bundles let the nearest bins show soon, and a new camera be heard. */
enum { BUNDLE_BINS = 256, BUNDLE_BYTES = 4 << 20, TURNS = SPX_FETCH_BUNDLE + 1 };

static const double ASK_INTERVAL_S = 0.1;

void spx_fetcher_restart(spx_fetcher *fetcher, spx_line *line) {
    spx_http_reset(line->http, &fetcher->transfer);
    *fetcher = (spx_fetcher){fetcher->view, .is_scene_stale = true, .is_manifest_stale = true};
}

/* Posts the view's drops, and its verdict once that is on the present state of the scene. */
static void post_plain_steps(spx_fetcher *f, spx_line *line) {
    for (uint32_t type; f->has_manifest && (type = spx_view_next_type(f->view));) {
        if (type == SPX_EVENT_LOAD || (type == SPX_EVENT_VIEW_READY && f->is_manifest_stale)) {
            return;
        }
        spx_letter *letter = spx_letter_new(type, NULL, 0);
        if (!letter) {
            spx_line_break_on_memory(line);
            return;
        }
        letter->event.size = sizeof letter->event;
        spx_view_poll(f->view, &letter->event);
        if (type == SPX_EVENT_DROP) {
            spx_mailbox_post(line->box, letter);
        } else {
            spx_mailbox_post_for_aim(line->box, letter, f->aim);
        }
    }
}

/* The bin may have changed since its manifest, so the event tells of the bytes that came. */
static spx_err post_load(spx_fetcher *f, spx_line *line, const spx_bundle *bundle, uint32_t index,
                         spx_problem *problem) {
    spx_bundle_entry entry;
    spx_bin bin;
    SPX_TRY(spx_bundle_at(bundle, index, &entry, problem));
    SPX_TRY(spx_bin_open(bundle->data + entry.offset, entry.size, &bin, problem));
    const spx_want *want = spx_view_next_load(f->view, &(size_t){0});
    if (bin.header.x != want->place.x || bin.header.z != want->place.z ||
        bin.header.set != want->place.set) {
        return SPX_FAIL(problem, INVALID_BUFFER, "It sent another bin than was asked for.");
    }
    spx_letter *letter = spx_letter_new(SPX_EVENT_LOAD, bin.data, entry.size);
    if (!letter) {
        spx_line_break_on_memory(line);
        return SPX_ERR_NO_MEMORY;
    }
    spx_event_t *event = &letter->event;
    event->size = sizeof *event;
    spx_view_poll(f->view, event);
    spx_view_amend(f->view, event->slot, entry.hash);
    event->hash = entry.hash;
    event->count = bin.header.count;
    event->path = NULL;
    spx_mailbox_post(line->box, letter);
    return SPX_OK;
}

static spx_err take_bundle(spx_fetcher *f, spx_line *line, spx_problem *problem) {
    spx_bundle bundle;
    SPX_TRY(spx_bundle_open(f->transfer.body.data, f->transfer.body.size, &bundle, problem));
    if (bundle.count != f->bundle_count) {
        return SPX_FAIL(problem, INVALID_BUFFER, "It sent %u buffers for %u bins.", bundle.count,
                        f->bundle_count);
    }
    for (uint32_t i = 0; i < bundle.count; i++) {
        SPX_TRY(post_load(f, line, &bundle, i, problem));
    }
    return SPX_OK;
}

static void take_reply(spx_fetcher *f, spx_line *line) {
    const char *text = spx_buffer_text(&f->transfer.body);
    size_t size = f->transfer.body.size;
    spx_problem problem = {0};
    if (f->turn == SPX_FETCH_MANIFEST && f->transfer.status == 422) {
        spx_fault fault = spx_line_explain(line, &f->transfer);
        spx_mailbox_post_for_aim(line->box, spx_fault_letter(SPX_EVENT_VIEW_REFUSED, &fault),
                                 f->aim);
        f->has_manifest = false;
    } else if (f->transfer.status != 200) {
        spx_line_break(line, spx_line_explain(line, &f->transfer));
    } else if (f->turn == SPX_FETCH_SCENE) {
        spx_line_tell(line, SPX_EVENT_SCENE, text, size);
    } else if (f->turn == SPX_FETCH_MANIFEST) {
        f->has_manifest = spx_view_set_manifest(f->view, text, size) == SPX_SUCCESS;
        if (!f->has_manifest) {
            spx_line_break_on_reply(line, spx_get_error());
        }
    } else if (take_bundle(f, line, &problem)) {
        spx_line_break_on_reply(line, problem.detail);
    }
}

static bool may_ask(spx_fetcher *f, spx_line *line) {
    bool is_due = spx_line_is_due(line, f->asked_s[f->turn] + ASK_INTERVAL_S);
    f->asked_s[f->turn] = is_due ? spx_uptime_s() : f->asked_s[f->turn];
    return is_due;
}

static void ask_for_scene(spx_fetcher *f, spx_line *line) {
    if (f->is_scene_stale && may_ask(f, line)) {
        f->is_scene_stale = false;
        spx_line_start(line, &f->transfer, "", NULL);
    }
}

static void ask_for_manifest(spx_fetcher *f, spx_line *line) {
    spx_aim aim;
    spx_mailbox_get_aim(line->box, &aim);
    if (aim.number && (f->is_manifest_stale || aim.number != f->aim) &&
        spx_mailbox_has_room_for_bins(line->box) && may_ask(f, line)) {
        f->is_manifest_stale = false;
        f->aim = aim.number;
        spx_line_start(line, &f->transfer, "visible", aim.request);
    }
}

static void ask_for_bundle(spx_fetcher *f, spx_line *line) {
    if (!f->has_manifest || spx_view_next_type(f->view) != SPX_EVENT_LOAD ||
        !spx_mailbox_has_room_for_bins(line->box)) {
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
        spx_put_string(&body, "set", spx_words_at(SPX_SETS, (int)want->place.set).text);
        spx_put_integer(&body, "lod", want->lod);
        spx_end_object(&body);
        size_bytes += want->size_bytes;
    }
    spx_end_array(&body);
    spx_end_object(&body);
    if (body.failed) {
        spx_line_break_on_memory(line);
    } else {
        spx_line_start(line, &f->transfer, "buffers", spx_buffer_text(&body));
    }
    spx_buffer_free(&body);
}

static void pass_turn(spx_fetcher *f) {
    f->turn = (spx_fetch)((f->turn + 1) % TURNS);
}

void spx_fetcher_step(spx_fetcher *fetcher, spx_line *line) {
    static void (*const ask[TURNS])(spx_fetcher *, spx_line *) = {ask_for_scene, ask_for_manifest,
                                                                  ask_for_bundle};
    if (fetcher->transfer.state == SPX_DONE) {
        take_reply(fetcher, line);
        spx_http_reset(line->http, &fetcher->transfer);
        post_plain_steps(fetcher, line);
        pass_turn(fetcher);
    }
    for (int i = 0; i < TURNS && fetcher->transfer.state == SPX_IDLE && !*line->fault.text; i++) {
        ask[fetcher->turn](fetcher, line);
        if (fetcher->transfer.state == SPX_IDLE) {
            pass_turn(fetcher);
        }
    }
}
