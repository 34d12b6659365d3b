#include "core/world/object_list.h"

typedef struct selection {
    spx_rect rect;
    const char *origin;
    spx_object_list *found;
} selection;

static bool select_object(void *user, const spx_object *object) {
    const selection *s = user;
    bool is_beside = !spx_rect_is_empty(s->rect) && object->role == SPX_OBJECT_CLEARING &&
                     !spx_rect_touches(object->shape.bounds, s->rect);
    bool is_foreign = s->origin && object->origin != spx_object_origin(s->origin);
    return object->role == SPX_OBJECT_REMOVAL || is_beside || is_foreign ||
           SPX_PUSH(s->found, object);
}

bool spx_object_list_select(const spx_scene *scene, spx_rect rect, const char *origin,
                            spx_object_list *out) {
    selection s = {rect, origin, out};
    bool is_done = spx_rect_is_empty(rect)
                       ? spx_object_set_visit_all(&scene->objects, select_object, &s)
                       : spx_object_set_visit(&scene->objects, rect, select_object, &s);
    if (is_done) {
        spx_objects_sort(out->items, out->count);
    }
    return is_done;
}
