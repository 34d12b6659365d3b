/* The biome library. */
#include "core/base/json_write.h"
#include "core/ecology/calibrate.h"
#include "server/calls/change.h"
#include "server/handlers/library/handlers.h"
#include "server/handlers/library/versions.h"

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
    spx_biome_library *library = spx_call_context(call)->library;
    spx_buffer *out = &call->out;
    SPX_TRY(spx_library_db_check(spx_call_context(call)->library_db, &call->problem));
    spx_put_object(out, NULL);
    spx_put_array(out, "biomes");
    spx_biome_library_visit(library, write_listing, out, &call->problem);
    spx_end_array(out);
    spx_put_array(out, "problems");
    spx_biome_library_visit(library, write_fault, out, &call->problem);
    spx_end_array(out);
    spx_put_string(out, "next", NULL);
    spx_end_object(out);
    return call->problem.code;
}

spx_err spx_get_biome_schema(spx_call *call) {
    spx_buffer_add(&call->out, call->def->biome_schema->data, call->def->biome_schema->size);
    return SPX_OK;
}

static spx_err reply_with(spx_call *call, const spx_biome *biome) {
    if (!spx_call_tag(call, biome->digest.low)) {
        spx_put_raw(&call->out, NULL, biome->json);
    }
    spx_release(biome);
    return SPX_OK;
}

spx_err spx_get_biome(spx_call *call) {
    const spx_biome *biome;
    SPX_TRY(spx_biome_library_need(spx_call_context(call)->library, spx_call_param(call, "biome"),
                                   &biome, &call->problem));
    return reply_with(call, biome);
}

spx_err spx_get_biome_versions(spx_call *call) {
    spx_biome_library *library = spx_call_context(call)->library;
    const char *name = spx_call_param(call, "biome");
    const spx_biome *biome = NULL;
    SPX_TRY(spx_biome_library_refresh(library, &call->problem));
    if (spx_list_versions(call, SPX_BIOME_VERSIONS, name) == 0 && !call->problem.code) {
        spx_biome_library_need(library, name, &biome, &call->problem);
    }
    spx_release(biome);
    return call->problem.code;
}

static spx_err find_version(spx_call *call, const spx_biome **out) {
    int64_t number = strcmp(spx_call_param(call, "version"), "shipped") == 0
                         ? SPX_SHIPPED_VERSION
                         : spx_version_number(call);
    SPX_TRY(call->problem.code);
    return spx_biome_library_version(spx_call_context(call)->library, spx_call_param(call, "biome"),
                                     number, out, &call->problem);
}

spx_err spx_get_biome_version(spx_call *call) {
    const spx_biome *biome;
    SPX_TRY(find_version(call, &biome));
    return reply_with(call, biome);
}

static spx_err write_stored(spx_call *call, const char *name, const spx_biome *biome) {
    const spx_calibration *calibration;
    SPX_TRY(spx_biome_library_calibrate(spx_call_context(call)->library, &call->budget,
                                        spx_generator_of(SPX_GENERATOR), biome, &calibration,
                                        &call->problem));
    spx_buffer *out = &call->out;
    spx_put_object(out, NULL);
    spx_put_string(out, "name", name);
    spx_put_string(out, "hash", spx_hash_hex(biome->digest.low).text);
    spx_put_array(out, "warnings");
    spx_calibration_warn(biome, calibration, out);
    spx_end_array(out);
    spx_end_object(out);
    spx_release(calibration);
    return out->failed ? spx_no_memory(&call->problem) : SPX_OK;
}

static void announce(const spx_call *call) {
    const spx_server_context *context = spx_call_context(call);
    context->on_change(context->user);
}

/* Releases the biome. */
static spx_err store(spx_call *call, const spx_edit_request *edit_request, const spx_biome *biome) {
    const char *name = spx_call_param(call, "biome");
    bool is_new;
    if (!write_stored(call, name, biome)) {
        spx_save save = spx_change_save(call, edit_request, name);
        if (!spx_biome_library_put(spx_call_context(call)->library, &save, biome, &is_new,
                                   &call->problem) &&
            !edit_request->is_dry_run) {
            call->status = is_new ? 201 : 200;
            spx_call_name_hash(call, biome->digest.low);
            announce(call);
        }
    }
    spx_release(biome);
    return call->problem.code;
}

static spx_err set_biome(spx_call *call, spx_edit_request *edit_request) {
    const spx_biome *biome;
    SPX_TRY(spx_biome_read(call->body, (spx_json){.problem = &call->problem}, &biome));
    return store(call, edit_request, biome);
}

spx_err spx_set_biome(spx_call *call) {
    return spx_change_existence(call, &(spx_edit_request){0}, set_biome);
}

static spx_err restore_biome(spx_call *call, spx_edit_request *edit_request) {
    const spx_biome *biome;
    spx_json_object(call->body, "");
    SPX_TRY(find_version(call, &biome));
    return store(call, edit_request, biome);
}

spx_err spx_restore_biome(spx_call *call) {
    return spx_change_existence(call, &(spx_edit_request){0}, restore_biome);
}

static spx_err delete_biome(spx_call *call, spx_edit_request *edit_request) {
    spx_save save = spx_change_save(call, edit_request, spx_call_param(call, "biome"));
    SPX_TRY(spx_biome_library_delete(spx_call_context(call)->library, &save, &call->problem));
    announce(call);
    return SPX_OK;
}

spx_err spx_delete_biome(spx_call *call) {
    call->status = 204;
    return spx_change_existence(call, &(spx_edit_request){0}, delete_biome);
}
