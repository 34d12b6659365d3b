/* Every handler, by the file that it is in. */
#ifndef SPX_API_HANDLERS_H
#define SPX_API_HANDLERS_H

#include "server/api/call.h"

/* status.c */
spx_err spx_get_health(spx_call *call);
spx_err spx_get_openapi(spx_call *call);

/* metrics.c */
spx_err spx_get_metrics(spx_call *call);

/* web.c */
spx_err spx_get_editor(spx_call *call);
spx_err spx_get_editor_file(spx_call *call);

/* biomes.c */
spx_err spx_get_biomes(spx_call *call);
spx_err spx_get_biome(spx_call *call);
spx_err spx_set_biome(spx_call *call);
spx_err spx_delete_biome(spx_call *call);
spx_err spx_get_biome_versions(spx_call *call);
spx_err spx_get_biome_version(spx_call *call);
spx_err spx_restore_biome(spx_call *call);

/* models.c */
spx_err spx_get_models(spx_call *call);
spx_err spx_get_model(spx_call *call);
spx_err spx_set_model(spx_call *call);
spx_err spx_delete_model(spx_call *call);
spx_err spx_get_model_versions(spx_call *call);
spx_err spx_get_model_version(spx_call *call);
spx_err spx_restore_model(spx_call *call);

/* scenes.c */
spx_err spx_get_scenes(spx_call *call);
spx_err spx_get_scene(spx_call *call);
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

/* images.c */
spx_err spx_get_density(spx_call *call);
spx_err spx_set_density(spx_call *call);
spx_err spx_get_terrain(spx_call *call);
spx_err spx_set_terrain(spx_call *call);
spx_err spx_delete_terrain(spx_call *call);

/* lists.c */
spx_err spx_get_objects(spx_call *call);
spx_err spx_get_object(spx_call *call);
spx_err spx_get_history(spx_call *call);

/* regenerate.c */
spx_err spx_post_regenerate(spx_call *call);

/* manifests.c */
spx_err spx_get_manifest(spx_call *call);
spx_err spx_post_visible(spx_call *call);

/* bins.c */
spx_err spx_get_bin(spx_call *call);
spx_err spx_get_hashed_bin(spx_call *call);
spx_err spx_post_buffers(spx_call *call);

/* instances.c */
spx_err spx_get_instances(spx_call *call);

/* explain.c */
spx_err spx_get_explain(spx_call *call);

/* looks.c */
spx_err spx_get_look(spx_call *call);

/* exports.c */
spx_err spx_get_export(spx_call *call);

/* preview.c */
spx_err spx_get_preview(spx_call *call);

/* source.c */
spx_err spx_get_source(spx_call *call);
spx_err spx_set_source(spx_call *call);

/* wind.c */
spx_err spx_get_wind(spx_call *call);
spx_err spx_set_wind(spx_call *call);
spx_err spx_post_event(spx_call *call);
spx_err spx_delete_event(spx_call *call);
spx_err spx_post_sample(spx_call *call);
spx_err spx_get_time(spx_call *call);
spx_err spx_get_gust_texture(spx_call *call);

/* rooms.c */
spx_err spx_get_rooms(spx_call *call);
spx_err spx_set_room(spx_call *call);
spx_err spx_delete_room(spx_call *call);

/* stream.c */
spx_err spx_get_stream(spx_call *call);

#endif
