/* Deleted scenes. */
#include "core/base/json_write.h"
#include "server/calls/change.h"
#include "server/handlers/scenes/handlers.h"

spx_err spx_get_trash(spx_call *call) {
    spx_buffer *out = &call->out;
    spx_trash_list trash = {0};
    spx_trash_contents(spx_service_trash(call->def->service), &trash, &call->problem);
    spx_put_object(out, NULL);
    spx_put_array(out, "scenes");
    for (size_t i = 0; i < trash.count; i++) {
        const spx_trashed *scene = &trash.items[i];
        double deleted_s = (double)scene->deleted_ms / 1000;
        spx_put_object(out, NULL);
        spx_put_string(out, "uid", scene->uid.text);
        spx_put_string(out, "name", scene->name.text);
        spx_put_number(out, "deleted", deleted_s);
        spx_put_number(out, "expires", deleted_s + SPX_LIMIT(TRASH_S));
        spx_put_integer(out, "bytes", (int64_t)scene->size_bytes);
        spx_end_object(out);
    }
    spx_end_array(out);
    spx_put_string(out, "next", NULL);
    spx_end_object(out);
    spx_free(trash.items);
    return call->problem.code;
}

static spx_err find(spx_call *call, const spx_edit_request *edit_request, spx_trashed *out) {
    SPX_TRY(spx_trash_find(spx_service_trash(call->def->service), spx_call_param(call, "uid"), out,
                           &call->problem));
    return spx_precondition_check(edit_request->precondition, true, NULL, &call->problem);
}

static spx_err restore(spx_call *call, spx_edit_request *edit_request) {
    spx_trashed scene;
    spx_json_object(call->body, "name");
    spx_name name = spx_json_name(spx_json_at(&call->body, "name"));
    SPX_TRY(call->problem.code);
    SPX_TRY(find(call, edit_request, &scene));
    name = *name.text ? name : scene.name;

    spx_buffer *out = &call->out;
    spx_put_object(out, NULL);
    spx_put_string(out, "name", name.text);
    spx_put_string(out, "uid", scene.uid.text);
    spx_buffer_printf(out, ",\"url\":\"../../scenes/%s\"}", name.text);
    SPX_TRY(out->failed ? spx_no_memory(&call->problem) : SPX_OK);
    call->status = edit_request->is_dry_run ? 200 : 201;
    return spx_service_restore(call->def->service, scene.uid.text, name.text, edit_request,
                               &call->problem);
}

spx_err spx_restore_trashed(spx_call *call) {
    return spx_change_existence(call, &(spx_edit_request){0}, restore);
}

static spx_err delete_for_good(spx_call *call, spx_edit_request *edit_request) {
    spx_trashed scene;
    if (find(call, edit_request, &scene) || edit_request->is_dry_run) {
        return call->problem.code;
    }
    SPX_TRY(spx_trash_take(spx_service_trash(call->def->service), scene.uid.text, NULL,
                           &call->problem));
    spx_receipt_conclude(spx_call_context(call)->library_db, edit_request->receipt, true);
    return SPX_OK;
}

spx_err spx_delete_trashed(spx_call *call) {
    call->status = 204;
    return spx_change_existence(call, &(spx_edit_request){0}, delete_for_good);
}
