/* A world's bins for a camera, as events. One task at a time works out a view, for the newest
 * camera and world when it began, and the last finished view is what events lead to. All of this is
 * for the caller's thread, and none of it waits. */
#ifndef SPX_CLIENT_WORLD_FEED_H
#define SPX_CLIENT_WORLD_FEED_H

#include "camera.h"
#include "core/ecology/packed_bin.h"
#include "core/world/memory_world.h"
#include "platform/tasks.h"

typedef struct spx_feed {
    spx_tasks *tasks;
    spx_view_t *view;
    spx_look look;  /* its request is empty until there is a camera */
    bool is_behind; /* the camera or the world has changed since the latest task began */

    struct spx_grown_view *growing, *grown; /* shared; either may be NULL */
    const spx_packed_bin *shown;            /* what the last event points into */

    spx_problem refusal; /* of the last task; no problem if that succeeded */
    bool owes_refusal;
    spx_problem told; /* what the last event points into, if that was a refusal */
} spx_feed;

/* Close the feed whether or not it succeeds. */
spx_result_t spx_feed_open(spx_feed *feed, spx_tasks *tasks);

/* Cancels its task, which may still be running afterwards. */
void spx_feed_close(spx_feed *feed);

spx_result_t spx_feed_set_camera(spx_feed *feed, const spx_memory_world *world,
                                 const spx_camera_t *camera);

/* Says that this is another world than the last. */
void spx_feed_refresh(spx_feed *feed, const spx_memory_world *world);

/* False if there is no event yet. */
bool spx_feed_poll(spx_feed *feed, const spx_memory_world *world, spx_event_t *out);

#endif
