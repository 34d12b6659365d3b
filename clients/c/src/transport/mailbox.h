/* All that the caller's thread and a client's own share, under one lock that is never held for
 * long. Invariant: what waits here is bounded, however seldom the caller polls. */
#ifndef SPX_CLIENT_MAILBOX_H
#define SPX_CLIENT_MAILBOX_H

#include <pthread.h>

#include "abi.h"
#include "core/base/buffer.h"

enum {
    SPX_MAX_WAITING_BINS = 64, /* from here on no more are fetched */
    SPX_MAX_WAITING_CHANGES = 1024,
    SPX_MAX_OPEN_REQUESTS = 1024,
};

/* An event; or a request, which becomes its own reply. */
typedef struct spx_letter {
    spx_event_t event;
    spx_buffer data;
    char *method, *url; /* a request's */
    struct spx_letter *next;
} spx_letter;

/* With a copy of the data. NULL when memory is short. */
spx_letter *spx_letter_new(uint32_t type, const void *data, size_t size);
void spx_letter_free(spx_letter *letter);

typedef struct spx_letters {
    spx_letter *first, *last;
} spx_letters;

/* The caller's latest camera. */
typedef struct spx_aim {
    uint64_t number; /* rises with each new one; 0 before the first */
    char request[SPX_REQUEST_SIZE];
} spx_aim;

typedef struct spx_mailbox {
    pthread_mutex_t lock;
    spx_letters events, requests;
    size_t bin_count, change_count; /* among the events */
    size_t open_requests;           /* whose reply has not been taken */
    spx_aim aim;
    spx_clock_t *clock;
    bool is_clock_set;
} spx_mailbox;

/* Close it only if this succeeds. */
spx_result_t spx_mailbox_open(spx_mailbox *box);
void spx_mailbox_close(spx_mailbox *box);

/* ---- For the caller's thread ---- */

/* Says whether the camera is a new one. */
bool spx_mailbox_set_aim(spx_mailbox *box, const char *request);

/* False, with the letter still the caller's, if too many are open. */
bool spx_mailbox_add_request(spx_mailbox *box, spx_letter *request);

/* NULL if there is none. *out_made_room says that fetching may go on again. */
spx_letter *spx_mailbox_take_event(spx_mailbox *box, bool *out_made_room);

double spx_mailbox_time(spx_mailbox *box, double local_s);

/* ---- For the client's thread ---- */

/* Takes the letter over. False if it is NULL, or is a change for which there is no room. */
bool spx_mailbox_post(spx_mailbox *box, spx_letter *letter);

/* Likewise, but it is thrown away unless this aim is still the latest. */
void spx_mailbox_post_for_aim(spx_mailbox *box, spx_letter *letter, uint64_t aim);

spx_letter *spx_mailbox_take_request(spx_mailbox *box);
void spx_mailbox_get_aim(spx_mailbox *box, spx_aim *out);
bool spx_mailbox_has_room_for_bins(spx_mailbox *box);

/* The time stays 0 until a sample that `sets_clock`. */
void spx_mailbox_add_sample(spx_mailbox *box, double sent_s, double server_s, double received_s,
                            bool sets_clock);

#endif
