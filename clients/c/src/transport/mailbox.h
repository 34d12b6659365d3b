/* All that the caller's thread and a client's own share, under one lock that is never held for
 * long. Invariant: what waits here is bounded, however seldom the caller polls. */
#ifndef SPX_CLIENT_MAILBOX_H
#define SPX_CLIENT_MAILBOX_H

#include "abi.h"
#include "core/base/buffer.h"
#include "core/match/match_state.h"

enum {
    SPX_MAX_WAITING_BINS = 64, /* from here on no more are fetched */
    SPX_MAX_WAITING_CHANGES = 1024,
    SPX_MAX_OPEN_REQUESTS = 1024,
};

/* An event; or a request, which becomes its own reply. */
typedef struct spx_mailbox_item {
    spx_event_t event;
    spx_buffer data;
    char *method, *url; /* a request's */

    /* A state's event is written as it is taken, so that any number of changes wait as one. */
    const spx_match_state *state;
    bool is_whole; /* it need not follow from the last that was taken */

    struct spx_mailbox_item *next;
} spx_mailbox_item;

/* With a copy of the data. NULL when memory is short. */
spx_mailbox_item *spx_mailbox_item_new(uint32_t type, const void *data, size_t size);
void spx_mailbox_item_free(spx_mailbox_item *item);

typedef struct spx_mailbox_queue {
    spx_mailbox_item *first, *last;
} spx_mailbox_queue;

/* The caller's latest camera. */
typedef struct spx_camera_request {
    uint64_t number; /* rises with each new one; 0 before the first */
    char request[SPX_REQUEST_SIZE];
} spx_camera_request;

typedef struct spx_mailbox {
    void *lock;
    spx_mailbox_queue events, requests;
    size_t bin_count, change_count; /* among the events */
    size_t open_requests;           /* whose reply has not been taken */
    spx_camera_request camera_request;
    spx_clock_t *clock;
    bool is_clock_set;
} spx_mailbox;

/* Close it only if this succeeds. */
spx_result_t spx_mailbox_open(spx_mailbox *box);
void spx_mailbox_close(spx_mailbox *box);

/* ---- For the caller's thread ---- */

/* Says whether the camera is a new one. */
bool spx_mailbox_set_camera(spx_mailbox *box, const char *request);

/* False, with the item still the caller's, if too many are open. */
bool spx_mailbox_add_request(spx_mailbox *box, spx_mailbox_item *request);

/* NULL if there is none. *out_made_room says that fetching may go on again. */
spx_mailbox_item *spx_mailbox_take_event(spx_mailbox *box, bool *out_made_room);

double spx_mailbox_time(spx_mailbox *box, double local_s);

/* ---- For the client's thread ---- */

/* Takes ownership of the item. False if it is NULL, or is a change for which there is no room. */
bool spx_mailbox_post(spx_mailbox *box, spx_mailbox_item *item);

/* Likewise, but it is thrown away unless this camera is still the latest. */
void spx_mailbox_post_for_camera(spx_mailbox *box, spx_mailbox_item *item, uint64_t camera_number);

spx_mailbox_item *spx_mailbox_take_request(spx_mailbox *box);
void spx_mailbox_get_camera(spx_mailbox *box, spx_camera_request *out);
bool spx_mailbox_has_room_for_bins(spx_mailbox *box);

/* The time stays 0 until a sample that `sets_clock`. */
void spx_mailbox_add_sample(spx_mailbox *box, double sent_s, double server_s, double received_s,
                            bool sets_clock);

#endif
