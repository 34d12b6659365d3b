/* A bake's models and stand-ins. The library is no part of a revision, so each file is held to the
 * hash that the scene's description gave it. */
#include "bake/baker.h"
#include "local_models.h"

/* The server's hash of a stand-in is not that of its bytes, so only its ETag can show a change. */
static bool is_as_listed(const cJSON *look, const cli_reply *reply) {
    if (*cli_string(look, "model")) {
        uint64_t hash = spx_hash_bytes(cli_text_of(&reply->body), reply->body.size);
        return cli_says(look, "hash", spx_hash_hex(hash).text);
    }
    return !*reply->etag.text || cli_says(look, "hash", reply->etag.text);
}

static cli_status store_look(cli_baker *baker, const char *species, int variant, cJSON *look) {
    cli_baker_path path =
        cli_baker_path_to(baker, cli_format("species/%s/%d.glb?", species, variant));
    cli_reply reply;
    spx_hex hash;
    cli_status status =
        cli_fetch(baker->call, &(cli_request){"GET", path.text, .is_file = true}, &reply);
    if (!status && !is_as_listed(look, &reply)) {
        status = CLI_FAIL(CONFLICT, "A model of %s was changed as the bake began. Bake it again.",
                          species);
    }
    if (!status) {
        status =
            cli_folder_put(baker->folder, cli_text_of(&reply.body), reply.body.size, ".glb", &hash);
    }
    if (!status) {
        cJSON_DeleteItemFromObjectCaseSensitive(look, "hash");
        cli_need(cJSON_AddStringToObject(look, "hash", hash.text));
    }
    cli_reply_free(&reply);
    return status;
}

cli_status cli_baker_store_looks(cli_baker *baker) {
    CLI_TRY(cli_check_missing_models(baker->call, baker->index.scene));
    CLI_EACH (species, cli_at(baker->index.scene, "species")) {
        int variant = 0;
        CLI_EACH (look, cli_at(species, "looks")) {
            CLI_TRY(store_look(baker, species->string, variant++, (cJSON *)look));
        }
    }
    return CLI_OK;
}
