#include "transport/mailbox.h"

#include <string.h>

#include "platform/threads.h"

static const spx_locking *const locks = &spx_system_locking;

spx_mailbox_item *spx_mailbox_item_new(uint32_t type, const void *data, size_t size) {
    spx_mailbox_item *item = spx_alloc(1, sizeof *item);
    if (!item) {
        return NULL;
    }
    item->event.type = type;
    if (data) {
        spx_buffer_add(&item->data, data, size);
    }
    if (item->data.failed) {
        spx_mailbox_item_free(item);
        return NULL;
    }
    return item;
}

void spx_mailbox_item_free(spx_mailbox_item *item) {
    if (item) {
        spx_buffer_free(&item->data);
        spx_release(item->state);
        spx_free(item->method);
        spx_free(item->url);
        spx_free(item);
    }
}

static void push(spx_mailbox_queue *list, spx_mailbox_item *item) {
    item->next = NULL;
    *(list->last ? &list->last->next : &list->first) = item;
    list->last = item;
}

static spx_mailbox_item *pop(spx_mailbox_queue *list) {
    spx_mailbox_item *item = list->first;
    if (item) {
        list->first = item->next;
        list->last = list->first ? list->last : NULL;
    }
    return item;
}

/* Frees the items whose type has a bit in `types`. */
static void discard(spx_mailbox_queue *list, uint32_t types) {
    spx_mailbox_queue kept = {0};
    for (spx_mailbox_item *item; (item = pop(list));) {
        if (types >> item->event.type & 1) {
            spx_mailbox_item_free(item);
        } else {
            push(&kept, item);
        }
    }
    *list = kept;
}

spx_result_t spx_mailbox_open(spx_mailbox *box) {
    *box = (spx_mailbox){0};
    SPX_PASS(spx_clock_create(&box->clock));
    if (!(box->lock = locks->create())) {
        spx_clock_destroy(box->clock);
        return spx_refuse_memory();
    }
    return SPX_SUCCESS;
}

void spx_mailbox_close(spx_mailbox *box) {
    discard(&box->events, UINT32_MAX);
    discard(&box->requests, UINT32_MAX);
    spx_clock_destroy(box->clock);
    locks->destroy(box->lock);
}

enum {
    BINS = 1 << SPX_EVENT_LOAD | 1 << SPX_EVENT_DROP,
    VERDICTS = 1 << SPX_EVENT_VIEW_READY | 1 << SPX_EVENT_VIEW_REFUSED,
    STATES = 1 << SPX_EVENT_CONNECTED | 1 << SPX_EVENT_DISCONNECTED,
    DOCUMENTS = 1 << SPX_EVENT_SCENE | 1 << SPX_EVENT_WIND | 1 << SPX_EVENT_STATE,
};

bool spx_mailbox_set_camera(spx_mailbox *box, const char *request) {
    locks->lock(box->lock);
    bool is_new = strcmp(box->camera_request.request, request) != 0;
    if (is_new) {
        memcpy(box->camera_request.request, request, strlen(request) + 1);
        box->camera_request.number++;
        discard(&box->events, VERDICTS);
    }
    locks->unlock(box->lock);
    return is_new;
}

bool spx_mailbox_add_request(spx_mailbox *box, spx_mailbox_item *request) {
    locks->lock(box->lock);
    bool has_room = box->open_requests < SPX_MAX_OPEN_REQUESTS;
    if (has_room) {
        box->open_requests++;
        push(&box->requests, request);
    }
    locks->unlock(box->lock);
    return has_room;
}

spx_mailbox_item *spx_mailbox_take_event(spx_mailbox *box, bool *out_made_room) {
    locks->lock(box->lock);
    spx_mailbox_item *item = pop(&box->events);
    uint32_t type = item ? item->event.type : 0;
    *out_made_room = (BINS >> type & 1) && box->bin_count-- == SPX_MAX_WAITING_BINS;
    box->change_count -= type == SPX_EVENT_CHANGE;
    box->open_requests -= type == SPX_EVENT_REPLY;
    locks->unlock(box->lock);
    return item;
}

double spx_mailbox_time(spx_mailbox *box, double local_s) {
    locks->lock(box->lock);
    double time_s = box->is_clock_set ? spx_clock_read(box->clock, local_s) : 0;
    locks->unlock(box->lock);
    return time_s;
}

/* A newer document takes the place of one that waits, so a scene stays ahead of its bins. */
static bool replace_document(spx_mailbox_queue *events, spx_mailbox_item *item) {
    for (spx_mailbox_item *old = events->first; old; old = old->next) {
        if (old->event.type == item->event.type) {
            spx_buffer data = old->data;
            old->data = item->data;
            item->data = data;
            const spx_match_state *state = old->state;
            old->state = item->state;
            item->state = state;
            old->is_whole |= item->is_whole;
            return true;
        }
    }
    return false;
}

/* With the lock held. Says whether the item joined the queue. */
static bool deliver(spx_mailbox *box, spx_mailbox_item *item) {
    uint32_t bit = 1u << item->event.type;
    if ((bit & DOCUMENTS) && replace_document(&box->events, item)) {
        return false;
    }
    if (bit & (STATES | VERDICTS)) {
        discard(&box->events, bit & STATES ? bit : VERDICTS);
    }
    box->bin_count += (bit & BINS) != 0;
    box->change_count += item->event.type == SPX_EVENT_CHANGE;
    push(&box->events, item);
    return true;
}

bool spx_mailbox_post(spx_mailbox *box, spx_mailbox_item *item) {
    if (!item) {
        return false;
    }
    locks->lock(box->lock);
    bool has_room =
        item->event.type != SPX_EVENT_CHANGE || box->change_count < SPX_MAX_WAITING_CHANGES;
    bool is_queued = has_room && deliver(box, item);
    locks->unlock(box->lock);
    spx_mailbox_item_free(is_queued ? NULL : item);
    return has_room;
}

void spx_mailbox_post_for_camera(spx_mailbox *box, spx_mailbox_item *item, uint64_t camera_number) {
    locks->lock(box->lock);
    bool is_queued = item && box->camera_request.number == camera_number && deliver(box, item);
    locks->unlock(box->lock);
    spx_mailbox_item_free(is_queued ? NULL : item);
}

spx_mailbox_item *spx_mailbox_take_request(spx_mailbox *box) {
    locks->lock(box->lock);
    spx_mailbox_item *request = pop(&box->requests);
    locks->unlock(box->lock);
    return request;
}

void spx_mailbox_get_camera(spx_mailbox *box, spx_camera_request *out) {
    locks->lock(box->lock);
    *out = box->camera_request;
    locks->unlock(box->lock);
}

bool spx_mailbox_has_room_for_bins(spx_mailbox *box) {
    locks->lock(box->lock);
    bool has_room = box->bin_count < SPX_MAX_WAITING_BINS;
    locks->unlock(box->lock);
    return has_room;
}

void spx_mailbox_add_sample(spx_mailbox *box, double sent_s, double server_s, double received_s,
                            bool sets_clock) {
    locks->lock(box->lock);
    spx_clock_add_sample(box->clock, sent_s, server_s, received_s);
    box->is_clock_set |= sets_clock;
    locks->unlock(box->lock);
}
