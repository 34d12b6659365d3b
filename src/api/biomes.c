/* The biome library. */
#include "api/change.h"
#include "api/handlers.h"
#include "base/json_write.h"
#include "flora/calibrate.h"

static void write_listing(void *user, const spx_listing *listing) {
    spx_buffer *out = user;
    if (listing->biome) {
        spx_put_object(out, NULL);
        spx_put_string(out, "name", listing->name);
        spx_put_string(out, "title", listing->biome->title);
        spx_put_string(out, "description", listing->biome->description);
        spx_put_string(out, "source", spx_words_at(SPX_BIOME_SOURCES, (int)listing->source).text);
        spx_put_string(out, "hash", spx_hash_hex(listing->biome->digest.low).text);
        spx_end_object(out);
    }
}

static void write_fault(void *user, const spx_listing *listing) {
    spx_buffer *out = user;
    if (listing->problem) {
        spx_put_object(out, NULL);
        spx_put_string(out, "name", listing->name);
        spx_put_string(out, "source", spx_words_at(SPX_BIOME_SOURCES, (int)listing->source).text);
        spx_put_string(out, "code", spx_err_code(listing->problem->code));
        spx_put_string(out, "detail", listing->problem->detail);
        spx_put_string(out, "pointer", listing->problem->pointer);
        spx_end_object(out);
    }
}

spx_err spx_get_biomes(spx_call *call) {
    spx_library *library = spx_call_commons(call)->library;
    spx_buffer *out = &call->out;
    SPX_TRY(spx_shelf_check(spx_call_commons(call)->shelf, &call->problem));
    spx_put_object(out, NULL);
    spx_put_array(out, "biomes");
    spx_library_visit(library, write_listing, out, &call->problem);
    spx_end_array(out);
    spx_put_array(out, "problems");
    spx_library_visit(library, write_fault, out, &call->problem);
    spx_end_array(out);
    spx_put_string(out, "next", NULL);
    spx_end_object(out);
    return call->problem.code;
}

spx_err spx_get_biome(spx_call *call) {
    const spx_biome *biome;
    SPX_TRY(spx_library_need(spx_call_commons(call)->library, spx_call_param(call, "biome"), &biome,
                             &call->problem));
    spx_put_raw(&call->out, NULL, biome->json);
    spx_release(biome);
    return SPX_OK;
}

static spx_err store(spx_call *call, const spx_biome *biome, const spx_order *order,
                     const spx_calibration **calibration) {
    spx_library *library = spx_call_commons(call)->library;
    const char *name = spx_call_param(call, "biome");
    SPX_TRY(spx_library_calibrate(library, &call->allowance, biome, calibration, &call->problem));
    const spx_biome *old = spx_library_find(library, name, &call->problem);
    call->status = old || order->is_dry_run ? 200 : 201;
    spx_release(old);
    SPX_TRY(call->problem.code);

    spx_buffer *out = &call->out;
    spx_put_object(out, NULL);
    spx_put_string(out, "name", name);
    spx_put_string(out, "hash", spx_hash_hex(biome->digest.low).text);
    spx_put_array(out, "warnings");
    spx_calibration_warn(biome, *calibration, out);
    spx_end_array(out);
    spx_end_object(out);
    if (out->failed) {
        return spx_no_memory(&call->problem);
    }
    return order->is_dry_run
               ? SPX_OK
               : spx_library_put(library, name, biome, order->receipt, &call->problem);
}

static spx_err set_biome(spx_call *call, spx_order *order) {
    const spx_biome *biome;
    const spx_calibration *calibration = NULL;
    SPX_TRY(spx_biome_read(call->body, (spx_json){.problem = &call->problem}, &biome));
    spx_err err = store(call, biome, order, &calibration);
    spx_release(calibration);
    spx_release(biome);
    return err;
}

spx_err spx_set_biome(spx_call *call) {
    return spx_change_existence(call, &(spx_order){0}, set_biome);
}

static spx_err delete_biome(spx_call *call, spx_order *order) {
    return spx_library_delete(spx_call_commons(call)->library, spx_call_param(call, "biome"),
                              order->is_dry_run, order->receipt, &call->problem);
}

spx_err spx_delete_biome(spx_call *call) {
    call->status = 204;
    return spx_change_existence(call, &(spx_order){0}, delete_biome);
}
