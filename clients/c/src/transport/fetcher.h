/* Keeps the caller's scene and bins current. It asks for one thing at a time, and takes the scene,
 * the manifest and a bundle in turn, so that a moving camera or a busy editor starves none.
 * Invariant: an event is taken from the view only when it is posted, so a lost connection loses
 * none. */
#ifndef SPX_CLIENT_FETCHER_H
#define SPX_CLIENT_FETCHER_H

#include "transport/remote.h"

typedef enum spx_fetch { SPX_FETCH_SCENE, SPX_FETCH_MANIFEST, SPX_FETCH_BUNDLE } spx_fetch;

/* Zeroed, with a view, is ready. */
typedef struct spx_fetcher {
    spx_view_t *view;
    spx_transfer transfer;
    spx_fetch turn;
    bool is_scene_stale, is_manifest_stale; /* the stream sets these, and `painted` */
    spx_rect painted;       /* where the manifest is stale, though the rest of it is not */
    bool has_manifest;      /* the server did not refuse the last camera */
    uint64_t camera_number; /* of the last camera that was sent */
    uint32_t bundle_count;
    double asked_s[SPX_FETCH_BUNDLE];
} spx_fetcher;

/* Drops what is under way, and takes everything as stale. */
void spx_fetcher_restart(spx_fetcher *fetcher, spx_remote *remote);

void spx_fetcher_step(spx_fetcher *fetcher, spx_remote *remote);

#endif
