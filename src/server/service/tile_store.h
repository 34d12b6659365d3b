/* An open scene's tile stores: the shared cache, with its file behind it. */
#ifndef SPX_SERVICE_TILE_STORE_H
#define SPX_SERVICE_TILE_STORE_H

#include "server/service/open_scene.h"

/* For any thread. It has the tiles of every snapshot, and takes no new ones. */
spx_tile_store spx_tiles_for_reading(spx_open_scene *open_scene);

/* For the queue's leader. New tiles go straight into its transaction, so an edit of any size needs
 * little memory. */
spx_tile_store spx_tiles_for_editing(spx_open_scene *open_scene);

#endif
