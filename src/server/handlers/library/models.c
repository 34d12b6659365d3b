/* The model library. */
#include <string.h>

#include "assets/gltf/glb.h"
#include "assets/models/model_check.h"
#include "assets/models/model_thumbnail.h"
#include "core/base/json_write.h"
#include "core/base/name_list.h"
#include "server/calls/change.h"
#include "server/calls/page.h"
#include "server/calls/query.h"
#include "server/handlers/library/handlers.h"
#include "server/handlers/library/model_uses.h"
#include "server/handlers/library/sample_plot.h"
#include "server/handlers/library/versions.h"

enum { MODELS_A_PAGE = 1000 };

static void write_row(spx_buffer *out, const spx_model_row *row) {
    spx_put_string(out, "name", row->name.text);
    spx_put_string(out, "hash", spx_hash_hex(row->info.hash).text);
    spx_put_integer(out, "bytes", (int64_t)row->size_bytes);
}

static void write_uses(spx_buffer *out, const spx_model_uses *uses, const char *model) {
    spx_put_array(out, "uses");
    for (size_t i = spx_model_uses_first(uses, model); spx_model_use_is_of(uses, i, model); i++) {
        const spx_model_use *use = &uses->items[i];
        spx_put_object(out, NULL);
        spx_put_string(out, use->is_in_scene ? "scene" : "biome", use->owner.text);
        spx_put_string(out, "species", use->species.text);
        spx_end_object(out);
    }
    spx_end_array(out);
}

/* A page starts after a name, so a model that stays in the library is listed exactly once. */
spx_err spx_get_models(spx_call *call) {
    spx_models *models = spx_call_context(call)->models;
    spx_buffer *out = &call->out;
    int limit = (int)spx_page_size(call, MODELS_A_PAGE);
    const char *page = spx_param(call, "page");
    spx_name last = spx_name_of(page ? page : "");
    spx_model_row row;
    bool has_uses = spx_param_bool(call, "uses", false);
    SPX_TRY(spx_library_db_check(spx_call_context(call)->library_db, &call->problem));
    spx_model_uses uses = {0};
    if (call->problem.code || (has_uses && spx_model_uses_find(call, &uses))) {
        spx_free(uses.items);
        return call->problem.code;
    }
    spx_put_object(out, NULL);
    spx_put_array(out, "models");
    for (int i = 0; i < limit && spx_models_after(models, last.text, &row); i++) {
        last = row.name;
        spx_put_object(out, NULL);
        write_row(out, &row);
        if (has_uses) {
            write_uses(out, &uses, row.name.text);
        }
        spx_buffer_printf(out, ",\"url\":\"models/%s\"}", row.name.text);
    }
    spx_end_array(out);
    spx_free(uses.items);
    if (spx_models_after(models, last.text, &row)) {
        spx_buffer_printf(out, ",\"next\":\"models?limit=%d&page=%s%s\"", limit, last.text,
                          has_uses ? "&uses=true" : "");
    } else {
        spx_put_string(out, "next", NULL);
    }
    spx_end_object(out);
    return call->problem.code;
}

static spx_err refuse_name(spx_call *call) {
    spx_guess guess = {.wrong = spx_call_param(call, "model")};
    spx_model_row row;
    for (spx_name last = {""}; spx_models_after(spx_call_context(call)->models, last.text, &row);) {
        last = row.name;
        spx_guess_offer(&guess, last.text);
    }
    return SPX_FAIL(&call->problem, NOT_FOUND,
                    "The library has no model '%s'.%s GET /v1/models lists them.", guess.wrong,
                    spx_guess_hint(&guess).text);
}

/* Releases the bytes. */
static spx_err reply_with(spx_call *call, uint64_t hash, const spx_bytes *bytes) {
    SPX_CALL_HEADER(call, "Cache-Control: no-cache");
    spx_call_reply_tagged(call, hash, SPX_GLB_TYPE, bytes);
    spx_release(bytes);
    return SPX_OK;
}

spx_err spx_get_model(spx_call *call) {
    spx_model_row row;
    const spx_bytes *bytes;
    SPX_TRY(spx_models_get(spx_call_context(call)->models, spx_call_param(call, "model"), &row,
                           &bytes, &call->problem));
    if (!bytes) {
        return refuse_name(call);
    }
    return reply_with(call, row.info.hash, bytes);
}

spx_err spx_get_model_versions(spx_call *call) {
    bool has_any = spx_list_versions(call, SPX_MODEL_VERSIONS, spx_call_param(call, "model")) > 0;
    return has_any || spx_param(call, "page") ? call->problem.code : refuse_name(call);
}

static spx_err find_version(spx_call *call, spx_model_info *out_info, const spx_bytes **out) {
    int64_t number = spx_version_number(call);
    SPX_TRY(call->problem.code);
    return spx_models_version(spx_call_context(call)->models, spx_call_param(call, "model"), number,
                              out_info, out, &call->problem);
}

spx_err spx_get_model_version(spx_call *call) {
    spx_model_info info;
    const spx_bytes *bytes;
    SPX_TRY(find_version(call, &info, &bytes));
    return reply_with(call, info.hash, bytes);
}

static spx_err commit(spx_call *call, const spx_edit_request *edit_request,
                      const spx_model_row *row, const void *data) {
    const spx_server_context *context = spx_call_context(call);
    spx_save save = spx_change_save(call, edit_request, row->name.text);
    SPX_TRY(spx_models_put(context->models, &save, row, data, &call->problem));
    context->on_change(context->user);
    return SPX_OK;
}

/* Begins the reply with what the checker says of a model. */
static spx_err begin_report(spx_call *call, const void *data, size_t size, spx_color_choice colors,
                            spx_model_row *out_row) {
    spx_model_options options = spx_model_defaults();
    options.colors = colors;
    spx_model_report report;
    SPX_TRY(spx_model_check(data, size, &options, &report, &call->problem));
    *out_row = (spx_model_row){spx_name_of(spx_call_param(call, "model")),
                               {spx_hash_bytes(data, size), colors, report.summary},
                               size};
    spx_put_object(&call->out, NULL);
    write_row(&call->out, out_row);
    spx_model_report_write(&report, &call->out);
    return SPX_OK;
}

/* Releases the bytes. */
static spx_err reply_with_plot(spx_call *call, const spx_bytes *glb, spx_color_choice colors) {
    spx_model_row row;
    if (!begin_report(call, glb->data, glb->size, colors, &row)) {
        spx_write_model_plot(call, &row.info, glb);
        spx_end_object(&call->out);
    }
    spx_release(glb);
    return call->problem.code;
}

/* The version that the query names, or else the model as it is. */
static spx_err find_asked(spx_call *call, spx_model_info *out_info, const spx_bytes **out) {
    spx_models *models = spx_call_context(call)->models;
    const char *name = spx_call_param(call, "model");
    int64_t version = spx_param_integer(call, "version", 1, INT32_MAX, 0);
    SPX_TRY(call->problem.code);
    if (version) {
        return spx_models_version(models, name, version, out_info, out, &call->problem);
    }
    spx_model_row row;
    SPX_TRY(spx_models_get(models, name, &row, out, &call->problem));
    *out_info = row.info;
    return *out ? SPX_OK : refuse_name(call);
}

spx_err spx_get_model_plot(spx_call *call) {
    spx_model_info info;
    const spx_bytes *glb;
    SPX_TRY(find_asked(call, &info, &glb));
    return reply_with_plot(call, glb, info.colors);
}

spx_err spx_get_model_thumbnail(spx_call *call) {
    spx_model_info info;
    const spx_bytes *glb;
    SPX_TRY(find_asked(call, &info, &glb));
    SPX_CALL_HEADER(call, "Cache-Control: no-cache");
    uint64_t hash = spx_hash_at(info.hash, (int32_t)info.colors.wind, (int32_t)info.colors.paint);
    if (!spx_call_tag(call, spx_hash_text(hash, SPX_VERSION)) &&
        !spx_model_draw_thumbnail(glb, info.colors, &call->out, &call->problem)) {
        call->content_type = "image/png";
    }
    spx_release(glb);
    return call->problem.code;
}

static spx_err store(spx_call *call, const spx_edit_request *edit_request, const void *data,
                     size_t size, spx_color_choice colors) {
    spx_model_row old, row;
    SPX_TRY(begin_report(call, data, size, colors, &row));
    spx_end_object(&call->out);
    bool is_there = spx_models_find(spx_call_context(call)->models, row.name.text, &old);
    if (call->out.failed) {
        return spx_no_memory(&call->problem);
    }
    SPX_TRY(commit(call, edit_request, &row, data));
    if (!edit_request->is_dry_run) {
        call->status = is_there ? 200 : 201;
        spx_call_name_hash(call, row.info.hash);
    }
    return SPX_OK;
}

static spx_err try_model(spx_call *call, const spx_edit_request *edit_request,
                         spx_color_choice colors) {
    const spx_http_request *request = spx_exchange_request(call->exchange);
    if (!edit_request->is_dry_run) {
        return SPX_FAIL(&call->problem, INVALID_PARAMETER,
                        "'plot' is for a dry run. Add ?dry_run=true, or leave it out.");
    }
    spx_buffer copy = {0};
    spx_buffer_add(&copy, request->body, request->body_size);
    const spx_bytes *glb = spx_bytes_take(&copy);
    return glb ? reply_with_plot(call, glb, colors) : spx_no_memory(&call->problem);
}

static spx_err set_model(spx_call *call, spx_edit_request *edit_request) {
    const spx_http_request *request = spx_exchange_request(call->exchange);
    spx_color_choice colors = {
        (spx_color_set)spx_param_choice(call, "wind", SPX_COLOR_SETS, SPX_SET_GUESSED),
        (spx_color_set)spx_param_choice(call, "paint", SPX_COLOR_SETS, SPX_SET_GUESSED)};
    bool wants_plot = spx_param_bool(call, "plot", false);
    SPX_TRY(call->problem.code);
    return wants_plot ? try_model(call, edit_request, colors)
                      : store(call, edit_request, request->body, request->body_size, colors);
}

spx_err spx_set_model(spx_call *call) {
    return spx_change_existence(call, &(spx_edit_request){0}, set_model);
}

static spx_err restore_model(spx_call *call, spx_edit_request *edit_request) {
    spx_model_info info;
    const spx_bytes *bytes;
    spx_json_object(call->body, "");
    SPX_TRY(find_version(call, &info, &bytes));
    spx_err err = store(call, edit_request, bytes->data, bytes->size, info.colors);
    spx_release(bytes);
    return err;
}

spx_err spx_restore_model(spx_call *call) {
    return spx_change_existence(call, &(spx_edit_request){0}, restore_model);
}

static spx_err check_unused(spx_call *call, const char *model) {
    spx_model_uses uses;
    spx_mentions users = {0};
    spx_model_uses_find(call, &uses);
    const char *last = "";
    for (size_t i = spx_model_uses_first(&uses, model); spx_model_use_is_of(&uses, i, model); i++) {
        if (uses.items[i].is_in_scene && strcmp(uses.items[i].owner.text, last) != 0) {
            last = uses.items[i].owner.text;
            spx_mentions_add(&users, "'%s'", last);
        }
    }
    spx_free(uses.items);
    SPX_TRY(call->problem.code);
    return users.count ? SPX_FAIL(&call->problem, MODEL_IN_USE,
                                  "The model '%s' is used by the scene%s %s. Give those species "
                                  "another, or add ?force=true to leave them with stand-ins.",
                                  model, users.count > 1 ? "s" : "", spx_mentions_text(&users))
                       : SPX_OK;
}

static spx_err delete_model(spx_call *call, spx_edit_request *edit_request) {
    spx_model_row row;
    bool is_forced = spx_param_bool(call, "force", false);
    SPX_TRY(call->problem.code);
    SPX_TRY(spx_library_db_check(spx_call_context(call)->library_db, &call->problem));
    if (!spx_models_find(spx_call_context(call)->models, spx_call_param(call, "model"), &row)) {
        return refuse_name(call);
    }
    SPX_TRY(is_forced ? SPX_OK : check_unused(call, row.name.text));
    return commit(call, edit_request, &row, NULL);
}

spx_err spx_delete_model(spx_call *call) {
    call->status = 204;
    return spx_change_existence(call, &(spx_edit_request){0}, delete_model);
}
