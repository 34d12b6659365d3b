/* The handlers of scenes, and of all that edits them, by the file that each is in. */
#ifndef SPX_HANDLERS_SCENES_HANDLERS_H
#define SPX_HANDLERS_SCENES_HANDLERS_H

#include "server/calls/call.h"

/* scenes.c */
spx_err spx_get_scenes(spx_call *call);
spx_err spx_get_scene(spx_call *call);
spx_err spx_get_layer_biome(spx_call *call);
spx_err spx_create_scene(spx_call *call);
spx_err spx_patch_scene(spx_call *call);
spx_err spx_delete_scene(spx_call *call);

/* trash.c */
spx_err spx_get_trash(spx_call *call);
spx_err spx_restore_trashed(spx_call *call);
spx_err spx_delete_trashed(spx_call *call);

/* edits.c */
spx_err spx_set_layer(spx_call *call);
spx_err spx_delete_layer(spx_call *call);
spx_err spx_post_paint(spx_call *call);
spx_err spx_set_object(spx_call *call);
spx_err spx_patch_object(spx_call *call);
spx_err spx_patch_objects(spx_call *call);
spx_err spx_delete_object(spx_call *call);
spx_err spx_delete_instance(spx_call *call);
spx_err spx_post_pin(spx_call *call);
spx_err spx_post_restore(spx_call *call);
spx_err spx_post_undo(spx_call *call);
spx_err spx_post_redo(spx_call *call);

/* regenerate.c */
spx_err spx_post_regenerate(spx_call *call);

/* objects_and_history.c */
spx_err spx_get_objects(spx_call *call);
spx_err spx_get_object(spx_call *call);
spx_err spx_get_history(spx_call *call);

/* import_objects.c */
spx_err spx_post_objects(spx_call *call);

/* source.c */
spx_err spx_get_source(spx_call *call);
spx_err spx_set_source(spx_call *call);

/* terrain_and_density.c */
spx_err spx_get_density(spx_call *call);
spx_err spx_set_density(spx_call *call);
spx_err spx_get_terrain(spx_call *call);
spx_err spx_set_terrain(spx_call *call);
spx_err spx_delete_terrain(spx_call *call);
spx_err spx_get_heightmaps(spx_call *call);
spx_err spx_delete_heightmap(spx_call *call);

#endif
