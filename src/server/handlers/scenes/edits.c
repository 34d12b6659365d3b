/* The changes that need only their route's names and body. */
#include "core/base/json_write.h"
#include "core/scene/layers.h"
#include "core/scene/objects.h"
#include "core/scene/paint.h"
#include "server/calls/change.h"
#include "server/calls/query.h"
#include "server/handlers/scenes/handlers.h"

/* Defines a handler that makes one edit of a kind, from an expression of `call` and `edit`. */
#define EDIT_HANDLER(handler, kind, expression)                                    \
    static spx_err handler##_edit(void *user, spx_edit *edit, uint64_t revision) { \
        spx_call *call = user;                                                     \
        (void)revision;                                                            \
        return (expression);                                                       \
    }                                                                              \
    spx_err handler(spx_call *call) {                                              \
        return spx_change_scene(call, kind, handler##_edit);                       \
    }

EDIT_HANDLER(spx_post_paint, "paint", spx_edit_paint(edit, call->body))

static spx_err delete_layer(spx_call *call, spx_edit *edit) {
    const char *layer = spx_call_param(call, "layer");
    bool has_grass = spx_param_bool(call, "with_grass", false);
    SPX_TRY(call->problem.code);
    return (has_grass ? spx_edit_delete_layer_and_grass : spx_edit_delete_layer)(edit, layer);
}

EDIT_HANDLER(spx_delete_layer, "layer", delete_layer(call, edit))

/* A dry run tells where the plants of a row or a grid would stand. */
static spx_err put_object(spx_call *call, spx_edit *edit) {
    enum { MOST_PLACES = 2000 };
    const char *id = spx_call_param(call, "id");
    SPX_TRY(spx_edit_put_object(edit, id, call->body));
    const spx_plant_layout *layout = &spx_object_set_get(&edit->draft->objects, id)->layout;
    if (layout->count && layout->count <= MOST_PLACES && spx_param_bool(call, "dry_run", false)) {
        spx_put_array(&edit->reply, "places");
        for (size_t i = 0; i < layout->count; i++) {
            spx_put_point(&edit->reply, NULL,
                          spx_lattice_point(layout->plants[i].x, layout->plants[i].z));
        }
        spx_end_array(&edit->reply);
    }
    return SPX_OK;
}

EDIT_HANDLER(spx_set_object, "object", put_object(call, edit))

EDIT_HANDLER(spx_patch_object, "object",
             spx_edit_patch_object(edit, spx_call_param(call, "id"), call->body))

EDIT_HANDLER(spx_patch_objects, "object", spx_edit_patch_objects(edit, call->body))

EDIT_HANDLER(spx_delete_object, "object", spx_edit_delete_object(edit, spx_call_param(call, "id")))

EDIT_HANDLER(spx_delete_instance, "removal",
             spx_edit_remove_instance(edit, spx_call_param(call, "instance")))

EDIT_HANDLER(spx_post_pin, "pin",
             spx_edit_pin_instance(edit, spx_call_param(call, "instance"), call->body))

EDIT_HANDLER(spx_post_restore, "removal",
             spx_json_object(call->body, "")
                 ? spx_edit_restore_instance(edit, spx_call_param(call, "instance"))
                 : call->problem.code)

static spx_err put_layer(void *user, spx_edit *edit, uint64_t revision) {
    spx_call *call = user;
    (void)revision;
    return spx_edit_put_layer(edit, spx_call_param(call, "layer"), call->body);
}

spx_err spx_set_layer(spx_call *call) {
    spx_edit_request edit_request = {.kind = "layer", .edit = put_layer};
    SPX_TRY(spx_change_read(call, &edit_request));
    spx_change_precalibrate(call, &edit_request);
    return spx_change_submit(call, &edit_request);
}

static spx_err switch_step(spx_call *call, const char *verb, spx_switch switches) {
    spx_edit_request edit_request = {.kind = verb, .switches = switches};
    spx_json_object(call->body, "revision");
    edit_request.switched_revision =
        (uint64_t)spx_json_integer(spx_json_at(&call->body, "revision"), 1, SPX_LAST_REVISION, 0);
    SPX_TRY(spx_change_read(call, &edit_request));
    if (!edit_request.switched_revision && !*edit_request.author) {
        return SPX_JSON_FAIL(
            spx_json_at(&call->body, "revision"), MISSING_FIELD,
            "Say what to %s: ?author= for that author's last step, or {\"revision\": n}.", verb);
    }
    return spx_change_submit(call, &edit_request);
}

spx_err spx_post_undo(spx_call *call) {
    return switch_step(call, "undo", SPX_UNDO);
}

spx_err spx_post_redo(spx_call *call) {
    return switch_step(call, "redo", SPX_REDO);
}
