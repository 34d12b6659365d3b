#include "transport/mailbox.h"

#include <string.h>

spx_letter *spx_letter_new(uint32_t type, const void *data, size_t size) {
    spx_letter *letter = spx_alloc(1, sizeof *letter);
    if (!letter) {
        return NULL;
    }
    letter->event.type = type;
    if (data) {
        spx_buffer_add(&letter->data, data, size);
    }
    if (letter->data.failed) {
        spx_letter_free(letter);
        return NULL;
    }
    return letter;
}

void spx_letter_free(spx_letter *letter) {
    if (letter) {
        spx_buffer_free(&letter->data);
        spx_free(letter->method);
        spx_free(letter->url);
        spx_free(letter);
    }
}

static void push(spx_letters *list, spx_letter *letter) {
    letter->next = NULL;
    *(list->last ? &list->last->next : &list->first) = letter;
    list->last = letter;
}

static spx_letter *pop(spx_letters *list) {
    spx_letter *letter = list->first;
    if (letter) {
        list->first = letter->next;
        list->last = list->first ? list->last : NULL;
    }
    return letter;
}

/* Frees the letters whose type has a bit in `types`. */
static void discard(spx_letters *list, uint32_t types) {
    spx_letters kept = {0};
    for (spx_letter *letter; (letter = pop(list));) {
        if (types >> letter->event.type & 1) {
            spx_letter_free(letter);
        } else {
            push(&kept, letter);
        }
    }
    *list = kept;
}

spx_result_t spx_mailbox_open(spx_mailbox *box) {
    *box = (spx_mailbox){0};
    SPX_PASS(spx_clock_create(&box->clock));
    if (pthread_mutex_init(&box->lock, NULL) != 0) {
        spx_clock_destroy(box->clock);
        return spx_refuse_memory();
    }
    return SPX_SUCCESS;
}

void spx_mailbox_close(spx_mailbox *box) {
    discard(&box->events, UINT32_MAX);
    discard(&box->requests, UINT32_MAX);
    spx_clock_destroy(box->clock);
    pthread_mutex_destroy(&box->lock);
}

enum {
    BINS = 1 << SPX_EVENT_LOAD | 1 << SPX_EVENT_DROP,
    VERDICTS = 1 << SPX_EVENT_VIEW_READY | 1 << SPX_EVENT_VIEW_REFUSED,
    STATES = 1 << SPX_EVENT_CONNECTED | 1 << SPX_EVENT_DISCONNECTED,
    DOCUMENTS = 1 << SPX_EVENT_SCENE | 1 << SPX_EVENT_WIND,
};

bool spx_mailbox_set_aim(spx_mailbox *box, const char *request) {
    pthread_mutex_lock(&box->lock);
    bool is_new = strcmp(box->aim.request, request) != 0;
    if (is_new) {
        memcpy(box->aim.request, request, strlen(request) + 1);
        box->aim.number++;
        discard(&box->events, VERDICTS);
    }
    pthread_mutex_unlock(&box->lock);
    return is_new;
}

bool spx_mailbox_add_request(spx_mailbox *box, spx_letter *request) {
    pthread_mutex_lock(&box->lock);
    bool has_room = box->open_requests < SPX_MAX_OPEN_REQUESTS;
    if (has_room) {
        box->open_requests++;
        push(&box->requests, request);
    }
    pthread_mutex_unlock(&box->lock);
    return has_room;
}

spx_letter *spx_mailbox_take_event(spx_mailbox *box, bool *out_made_room) {
    pthread_mutex_lock(&box->lock);
    spx_letter *letter = pop(&box->events);
    uint32_t type = letter ? letter->event.type : 0;
    *out_made_room = (BINS >> type & 1) && box->bin_count-- == SPX_MAX_WAITING_BINS;
    box->change_count -= type == SPX_EVENT_CHANGE;
    box->open_requests -= type == SPX_EVENT_REPLY;
    pthread_mutex_unlock(&box->lock);
    return letter;
}

double spx_mailbox_time(spx_mailbox *box, double local_s) {
    pthread_mutex_lock(&box->lock);
    double time_s = box->is_clock_set ? spx_clock_read(box->clock, local_s) : 0;
    pthread_mutex_unlock(&box->lock);
    return time_s;
}

/* A newer document takes the place of one that waits, so a scene stays ahead of its bins. */
static bool replace_document(spx_letters *events, spx_letter *letter) {
    for (spx_letter *old = events->first; old; old = old->next) {
        if (old->event.type == letter->event.type) {
            spx_buffer data = old->data;
            old->data = letter->data;
            letter->data = data;
            return true;
        }
    }
    return false;
}

/* With the lock held. Says whether the letter joined the queue. */
static bool deliver(spx_mailbox *box, spx_letter *letter) {
    uint32_t bit = 1u << letter->event.type;
    if ((bit & DOCUMENTS) && replace_document(&box->events, letter)) {
        return false;
    }
    if (bit & (STATES | VERDICTS)) {
        discard(&box->events, bit & STATES ? bit : VERDICTS);
    }
    box->bin_count += (bit & BINS) != 0;
    box->change_count += letter->event.type == SPX_EVENT_CHANGE;
    push(&box->events, letter);
    return true;
}

bool spx_mailbox_post(spx_mailbox *box, spx_letter *letter) {
    if (!letter) {
        return false;
    }
    pthread_mutex_lock(&box->lock);
    bool has_room =
        letter->event.type != SPX_EVENT_CHANGE || box->change_count < SPX_MAX_WAITING_CHANGES;
    bool is_queued = has_room && deliver(box, letter);
    pthread_mutex_unlock(&box->lock);
    spx_letter_free(is_queued ? NULL : letter);
    return has_room;
}

void spx_mailbox_post_for_aim(spx_mailbox *box, spx_letter *letter, uint64_t aim) {
    pthread_mutex_lock(&box->lock);
    bool is_queued = letter && box->aim.number == aim && deliver(box, letter);
    pthread_mutex_unlock(&box->lock);
    spx_letter_free(is_queued ? NULL : letter);
}

spx_letter *spx_mailbox_take_request(spx_mailbox *box) {
    pthread_mutex_lock(&box->lock);
    spx_letter *request = pop(&box->requests);
    pthread_mutex_unlock(&box->lock);
    return request;
}

void spx_mailbox_get_aim(spx_mailbox *box, spx_aim *out) {
    pthread_mutex_lock(&box->lock);
    *out = box->aim;
    pthread_mutex_unlock(&box->lock);
}

bool spx_mailbox_has_room_for_bins(spx_mailbox *box) {
    pthread_mutex_lock(&box->lock);
    bool has_room = box->bin_count < SPX_MAX_WAITING_BINS;
    pthread_mutex_unlock(&box->lock);
    return has_room;
}

void spx_mailbox_add_sample(spx_mailbox *box, double sent_s, double server_s, double received_s,
                            bool sets_clock) {
    pthread_mutex_lock(&box->lock);
    spx_clock_add_sample(box->clock, sent_s, server_s, received_s);
    box->is_clock_set |= sets_clock;
    pthread_mutex_unlock(&box->lock);
}
