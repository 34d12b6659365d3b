/* The wind of one scene, and the wind and state of each of its rooms.
 *
 * It has its own locks and its own file, so nothing here waits for the scene's edits. The scene's
 * own wind is the room "", which never expires. A room is in use for as long as anyone holds it.
 * Safe from any thread. A function marked "Waits" must not run on the event loop's thread. */
#ifndef SPX_SERVICE_WIND_ROOMS_H
#define SPX_SERVICE_WIND_ROOMS_H

#include "core/match/match_state.h"
#include "platform/libuv.h"
#include "server/service/clock.h"
#include "server/service/wind_document.h"
#include "server/store/db.h"

/* Outside the service, read only `name` and `revision`. */
typedef struct spx_room {
    spx_shared shared;
    spx_name name;
    _Atomic uint64_t revision; /* of its wind; 0 once the room or its scene has gone */

    /* Under spx_wind_rooms.lock. */
    const spx_wind_document *document;
    const spx_match_state *state; /* changing it takes the write lock too */
    double ttl_s;
    bool is_touched; /* it has been held since the last sweep */

    /* Under spx_wind_rooms.write_lock. */
    double used_s;       /* as of the last sweep */
    double kept_until_s; /* as the file has it */
} spx_room;

/* Private to the service. */
typedef struct spx_wind_rooms {
    spx_name scene;
    spx_clock clock;

    /* Whoever holds the write lock may use the file, and change rooms. Take it before the lock. */
    uv_mutex_t write_lock;
    spx_db *db;    /* NULL once closed */
    bool is_sound; /* the whole file was read */

    uv_mutex_t lock;             /* never held while waiting for the disk */
    SPX_ARRAY(spx_room *) rooms; /* by name; none once closed */
} spx_wind_rooms;

void spx_wind_rooms_init(spx_wind_rooms *wind_rooms, const char *scene, spx_clock clock);
void spx_wind_rooms_free(spx_wind_rooms *wind_rooms);

/* Waits. A new file starts with a breeze, or with the base `first_wind` if that is not NULL. Close
 * it whether or not it succeeds. */
spx_err spx_wind_rooms_open(spx_wind_rooms *wind_rooms, const char *path, const char *first_wind,
                            spx_problem *problem);

/* Waits. Makes this document the scene's wind if it is of a later revision. An edit that also
 * changes the wind leaves it in the scene's file under this name, so that they are one commit. */
#define SPX_WIND_OF_EDIT "wind"
spx_err spx_wind_rooms_catch_up(spx_wind_rooms *wind_rooms, const char *json, spx_problem *problem);

/* Waits for the running change. Holders may go on asking, and are told that the scene is gone. */
void spx_wind_rooms_close(spx_wind_rooms *wind_rooms);

/* Waits. Deletes the rooms that have expired, and notes the use of the others. Call it about once a
 * second: a room outlives its ttl by up to two such rounds. */
void spx_wind_rooms_sweep(spx_wind_rooms *wind_rooms);

/* Retained for the caller. */
spx_err spx_wind_rooms_room(spx_wind_rooms *wind_rooms, const char *name, spx_room **out,
                            spx_problem *problem);

/* The room's present wind, with no event that has ended. Retained for the caller. */
spx_err spx_wind_rooms_document(spx_wind_rooms *wind_rooms, spx_room *room,
                                const spx_wind_document **out, spx_problem *problem);

/* The same, by the room's name and as a value. */
spx_err spx_wind_rooms_wind(spx_wind_rooms *wind_rooms, const char *name, spx_wind *out,
                            spx_problem *problem);

/* The room's present state, retained for the caller. */
const spx_match_state *spx_wind_rooms_state(spx_wind_rooms *wind_rooms, const spx_room *room);

/* Writes up to `most` rooms whose names come after `after` into an open array. Returns the last
 * one's name if there are more, and else "". Listing a room does not delay its expiry. */
spx_name spx_wind_rooms_list(spx_wind_rooms *wind_rooms, const char *after, size_t most,
                             spx_buffer *out);

/* The rest is for whoever holds the write lock. */

/* Borrowed, or NULL. */
spx_room *spx_wind_rooms_find(const spx_wind_rooms *wind_rooms, const char *name);

/* Fails, saying that the room or the scene is not there. */
spx_err spx_wind_rooms_refuse(spx_wind_rooms *wind_rooms, const char *name, spx_problem *problem);

/* A room with no wind, with a place reserved so that publishing it cannot fail. NULL when memory is
 * short. */
spx_room *spx_wind_rooms_new_room(spx_wind_rooms *wind_rooms, const char *name);

/* Publishes a room, new or not, with this wind; or with NULL takes it away. */
void spx_wind_rooms_publish(spx_wind_rooms *wind_rooms, spx_room *room,
                            const spx_wind_document *document, double ttl_s);

void spx_wind_rooms_publish_state(spx_wind_rooms *wind_rooms, spx_room *room,
                                  const spx_match_state *state);

/* The expiry to store. It is later than the true one, so that it is seldom written again while a
 * room is in use. */
static inline double spx_room_keep_until(double used_s, double ttl_s) {
    return used_s + 1.25 * ttl_s;
}

/* Writes a room's members into an open JSON object. */
void spx_room_write(const char *name, double ttl_s, uint64_t revision, spx_buffer *out);

#endif
