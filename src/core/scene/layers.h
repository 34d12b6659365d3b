/* A layer's definition, and the edits that add, change and delete layers. */
#ifndef SPX_SCENE_LAYERS_H
#define SPX_SCENE_LAYERS_H

#include "core/scene/edit.h"

/* A layer's fact. */
typedef struct spx_layer_def {
    spx_set set;
    spx_name link;    /* empty if none */
    spx_name patches; /* the link that it once had, whose patches it keeps to; or empty */
    spx_name replaces[SPX_MAX_LAYERS];
    size_t replaces_count;
} spx_layer_def;

/* Grass grows last, so it cannot replace vegetation. A mask has no part in replacing. */
static inline bool spx_layer_may_replace(spx_set by, spx_set replaced) {
    return by <= replaced && replaced != SPX_SET_OF_MASK;
}

spx_err spx_layer_def_read(spx_json json, spx_layer_def *out);
spx_err spx_layer_def_parse(const char *text, spx_layer_def *out, spx_problem *problem);

/* Sorts `def->replaces`, and leaves repeats and `without` out of them. */
void spx_layer_def_write(spx_layer_def *def, const char *without, spx_buffer *out);

/* Sets a layer's fact alone, and sorts `def->replaces`. */
spx_err spx_edit_layer_def(spx_edit *edit, const char *name, spx_layer_def *def);

/* Adds or changes a layer: `kind`, `biome` or `link`, and `replaces`. Grass that loses its link
 * keeps its cards, as paint. `grass` names a new layer that is to be linked to this one. */
spx_err spx_edit_put_layer(spx_edit *edit, const char *name, spx_json body);

/* Deletes its paint and its biome too. */
spx_err spx_edit_delete_layer(spx_edit *edit, const char *name);

/* The same, after each grass layer that is linked to it. */
spx_err spx_edit_delete_layer_and_grass(spx_edit *edit, const char *name);

/* The layer's index, or -1 and SPX_ERR_NOT_FOUND, for a layer named in a URL. */
int spx_scene_need_layer(const spx_scene *scene, const char *name, spx_problem *problem);

/* Fails with SPX_ERR_CONFLICT if a resolved scene has this layer with both a link and a biome. */
spx_err spx_scene_check_link(const spx_scene *scene, const char *name, spx_problem *problem);

#endif
