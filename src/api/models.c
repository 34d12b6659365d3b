/* The model library. */
#include <string.h>

#include "api/change.h"
#include "api/handlers.h"
#include "api/page.h"
#include "api/query.h"
#include "base/json_write.h"
#include "formats/glb.h"
#include "formats/model.h"

enum { MODELS_A_PAGE = 1000 };

static void write_row(spx_buffer *out, const spx_model_row *row) {
    spx_put_string(out, "name", row->name.text);
    spx_put_string(out, "hash", spx_hash_hex(row->hash).text);
    spx_put_integer(out, "bytes", (int64_t)row->size_bytes);
}

/* A page starts after a name, so a model that stays in the library is listed exactly once. */
spx_err spx_get_models(spx_call *call) {
    spx_models *models = spx_call_commons(call)->models;
    spx_buffer *out = &call->out;
    int limit = (int)spx_page_size(call, MODELS_A_PAGE);
    const char *page = spx_param(call, "page");
    spx_name last = spx_name_of(page ? page : "");
    spx_model_row row;
    SPX_TRY(spx_shelf_check(spx_call_commons(call)->shelf, &call->problem));
    spx_put_object(out, NULL);
    spx_put_array(out, "models");
    for (int i = 0; i < limit && spx_models_after(models, last.text, &row); i++) {
        last = row.name;
        spx_put_object(out, NULL);
        write_row(out, &row);
        spx_buffer_printf(out, ",\"url\":\"models/%s\"}", row.name.text);
    }
    spx_end_array(out);
    if (spx_models_after(models, last.text, &row)) {
        spx_buffer_printf(out, ",\"next\":\"models?limit=%d&page=%s\"", limit, last.text);
    } else {
        spx_put_string(out, "next", NULL);
    }
    spx_end_object(out);
    return call->problem.code;
}

static spx_err refuse_name(spx_call *call) {
    spx_guess guess = {.wrong = spx_call_param(call, "model")};
    spx_model_row row;
    for (spx_name last = {""}; spx_models_after(spx_call_commons(call)->models, last.text, &row);) {
        last = row.name;
        spx_guess_offer(&guess, last.text);
    }
    return SPX_FAIL(&call->problem, NOT_FOUND,
                    "The library has no model '%s'.%s GET /v1/models lists them.", guess.wrong,
                    spx_guess_hint(&guess).text);
}

spx_err spx_get_model(spx_call *call) {
    spx_model_row row;
    const spx_bytes *bytes;
    SPX_TRY(spx_models_get(spx_call_commons(call)->models, spx_call_param(call, "model"), &row,
                           &bytes, &call->problem));
    if (!bytes) {
        return refuse_name(call);
    }
    SPX_CALL_HEADER(call, "Cache-Control: no-cache");
    spx_call_reply_tagged(call, row.hash, SPX_GLB_TYPE, bytes);
    spx_release(bytes);
    return SPX_OK;
}

static spx_err commit(spx_call *call, const spx_order *order, const spx_model_row *row,
                      const void *data) {
    const spx_commons *commons = spx_call_commons(call);
    SPX_TRY(spx_models_put(commons->models, row, data, order->receipt, &call->problem));
    commons->on_change(commons->user);
    return SPX_OK;
}

static void write_stored(spx_buffer *out, const spx_model_row *row,
                         const spx_model_report *report) {
    spx_put_object(out, NULL);
    write_row(out, row);
    spx_put_integer(out, "triangles", (int64_t)report->triangles);
    spx_put_array(out, "bounds");
    for (int i = 0; i < 6; i++) {
        spx_put_float(out, NULL, (float)(i < 3 ? report->low_m : report->high_m)[i % 3]);
    }
    spx_end_array(out);
    spx_put_array(out, "warnings");
    for (size_t i = 0; i < report->finding_count; i++) {
        spx_put_string(out, NULL, report->findings[i].detail);
    }
    spx_end_array(out);
    spx_end_object(out);
}

static spx_err store(spx_call *call, spx_order *order) {
    const spx_http_request *request = spx_exchange_request(call->exchange);
    spx_model_options options = spx_model_defaults();
    spx_model_report report;
    SPX_TRY(spx_model_check(request->body, request->body_size, &options, &report, &call->problem));
    spx_model_row old,
        row = {spx_name_of(spx_call_param(call, "model")),
               spx_hash_bytes(request->body, request->body_size), request->body_size};
    bool is_there = spx_models_find(spx_call_commons(call)->models, row.name.text, &old);
    write_stored(&call->out, &row, &report);
    if (call->out.failed) {
        return spx_no_memory(&call->problem);
    }
    call->status = is_there || order->is_dry_run ? 200 : 201;
    return order->is_dry_run ? SPX_OK : commit(call, order, &row, request->body);
}

spx_err spx_set_model(spx_call *call) {
    return spx_change_existence(call, &(spx_order){0}, store);
}

static spx_err delete_model(spx_call *call, spx_order *order) {
    spx_model_row row;
    SPX_TRY(spx_shelf_check(spx_call_commons(call)->shelf, &call->problem));
    if (!spx_models_find(spx_call_commons(call)->models, spx_call_param(call, "model"), &row)) {
        return refuse_name(call);
    }
    return order->is_dry_run ? SPX_OK : commit(call, order, &row, NULL);
}

spx_err spx_delete_model(spx_call *call) {
    call->status = 204;
    return spx_change_existence(call, &(spx_order){0}, delete_model);
}
