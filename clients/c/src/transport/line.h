/* The line to one scene: what the parts of a client's thread share. A part that meets a fault
 * breaks the line, and the session then starts every part afresh. */
#ifndef SPX_CLIENT_LINE_H
#define SPX_CLIENT_LINE_H

#include "transport/http.h"
#include "transport/mailbox.h"

enum { SPX_MAX_URL_LENGTH = 1024 };

typedef struct spx_fault {
    uint32_t status;
    char text[SPX_MAX_URL_LENGTH + 1024]; /* empty if there is none */
} spx_fault;

typedef struct spx_line {
    /* These never change, so the caller's thread may read them too. */
    spx_http *http;
    spx_mailbox *box;
    char server_url[SPX_MAX_URL_LENGTH + 1]; /* with no '/' at its end */
    spx_name scene, room;                    /* the room may be empty */
    double patience_s;

    double wake_s; /* the soonest time that a part is waiting for */
    spx_fault fault;
} spx_line;

/* Of a path as spx_client_request takes it. Free it; NULL when memory is short. */
char *spx_line_url(const spx_line *line, const char *path);

/* A POST of `json`, or a GET if that is NULL. */
void spx_line_start(spx_line *line, spx_transfer *transfer, const char *path, const char *json);

/* Whether that time has come. If not, the thread will wake for it. */
bool spx_line_is_due(spx_line *line, double time_s);

/* What went wrong with a transfer that is done, and the mend. */
spx_fault spx_line_explain(const spx_line *line, const spx_transfer *transfer);

/* The first fault stands. */
void spx_line_break(spx_line *line, spx_fault fault);
void spx_line_break_on_memory(spx_line *line);
void spx_line_break_on_reply(spx_line *line, const char *cause);

/* Posts an event with a copy of this data, or breaks the line. */
void spx_line_tell(spx_line *line, uint32_t type, const void *data, size_t size);

/* NULL when memory is short. */
spx_letter *spx_fault_letter(uint32_t type, const spx_fault *fault);

#endif
