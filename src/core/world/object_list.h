/* The clearings and placed plants of a scene, in order of id. Removals are not listed. */
#ifndef SPX_WORLD_OBJECT_LIST_H
#define SPX_WORLD_OBJECT_LIST_H

#include "core/scene/scene.h"

/* It borrows the objects from their scene. */
typedef SPX_ARRAY(const spx_object *) spx_object_list;

/* An empty rect means anywhere, and a NULL origin any. Start `out` zeroed, and free its items
 * either way. False when memory is short. */
bool spx_object_list_select(const spx_scene *scene, spx_rect rect, const char *origin,
                            spx_object_list *out);

#endif
