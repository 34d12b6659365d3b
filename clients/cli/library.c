#include "library.h"

#include <string.h>

#include "send.h"
#include "state.h"

#define IF_ABSENT "If-None-Match: *"

typedef enum change_kind { PUT, DELETE, RESTORE } change_kind;

/* A biome or a model. */
typedef struct entry {
    const cli_call *call;
    bool is_biome;
    const char *noun, *name, *path;

    /* What the library has now. */
    spx_hex hash;   /* empty if it has none */
    cJSON *version; /* the save that made it; NULL if none did, as for a shipped biome */
} entry;

static entry entry_of(const cli_call *call) {
    entry e = {call, .is_biome = cli_get(call, "BIOME") != NULL};
    e.noun = e.is_biome ? "biome" : "model";
    e.name = cli_get(call, e.is_biome ? "BIOME" : "MODEL");
    e.path = cli_format("%ss/%s", e.noun, e.name);
    return e;
}

/* ---- What this user has seen ---- */

/* `fact` is "seen", for the hash last read or saved; "saver", for a hash of the author who saved
 * that, if it was not read since; or "listed", for the newest in the last list of versions. */
static const char *key_of(const entry *e, const char *fact) {
    return cli_format("%s %s", fact, e->path);
}

static spx_hex author_hash(const entry *e) {
    return spx_hash_hex(spx_hash_text(0, cli_get(e->call, "--author")));
}

static void remember(const entry *e, const char *hash, bool is_saved) {
    cli_state_set(key_of(e, "seen"), hash);
    cli_state_set(key_of(e, "saver"), is_saved ? author_hash(e).text : "");
}

/* Where several authors share a login, one has not seen what another saved. */
static spx_hex last_seen(const entry *e) {
    spx_hex saver = cli_state_get(key_of(e, "saver"));
    return !*saver.text || strcmp(saver.text, author_hash(e).text) == 0
               ? cli_state_get(key_of(e, "seen"))
               : (spx_hex){""};
}

/* ---- Reading ---- */

typedef cli_status sender(const cli_call *call, const cli_request *request, cli_reply *out);

static cli_status read_entry(const cli_call *call, sender *send) {
    entry e = entry_of(call);
    const char *version = cli_get(call, "--version");
    cli_request request = cli_request_of(call);
    if (version) {
        request.path = cli_format("%s/versions/%s", e.path, version);
    }
    cli_reply reply = {0};
    cli_status status = send(call, &request, &reply);
    if (!status && !version) {
        remember(&e, reply.etag.text, false);
    }
    cli_reply_free(&reply);
    return status;
}

cli_status cli_library_show(cli_call *call) {
    return read_entry(call, cli_send);
}

cli_status cli_library_download(cli_call *call) {
    return read_entry(call, cli_send_for_file);
}

static void add_version(cli_table *table, const cJSON *version) {
    cli_cell(table, "%.0f", cli_number(version, "version"));
    cli_cell(table, "%s",
             cJSON_IsNumber(cli_at(version, "time")) ? cli_time(version, "time").text : "");
    cli_cell(table, "%s", cli_string(version, "author"));
    cli_cell(table, "%.0f", cli_number(version, "bytes"));
    cli_cell(table, "%s", cli_string(version, "hash"));
    if (cli_at(version, "source")) {
        cli_cell(table, "%s", cli_string(version, "source"));
    }
}

/* A refusal counts as nothing being there. The request that follows meets it too, and reports it.
 */
static cli_status fetch_hash(entry *e) {
    cli_reply reply;
    cli_status status = cli_http_send(&(cli_request){"HEAD", .path = e->path}, &reply);
    e->hash = reply.status == 200 ? reply.etag : (spx_hex){""};
    cli_reply_free(&reply);
    return status;
}

cli_status cli_library_list_versions(cli_call *call) {
    entry e = entry_of(call);
    CLI_TRY(fetch_hash(&e));
    CLI_TRY(cli_send_list(
        call, "versions",
        cli_format("VERSION\tTIME\tAUTHOR\tBYTES\tHASH%s", e.is_biome ? "\tSOURCE" : ""),
        add_version));
    cli_state_set(key_of(&e, "listed"), e.hash.text);
    return CLI_OK;
}

/* ---- Changing ---- */

static cli_status fetch_version(entry *e) {
    cli_pages pages = cli_pages_from(cli_format("%s/versions", e->path));
    while (!e->version && cli_pages_next(e->call, &pages)) {
        CLI_EACH (version, cli_at(pages.page.json, "versions")) {
            if (!e->version && cli_says(version, "hash", e->hash.text)) {
                e->version = cJSON_Duplicate(version, true);
                cli_need(e->version);
            }
        }
    }
    return cli_pages_end(&pages);
}

static const char *if_match(const char *hash) {
    return cli_format("If-Match: \"%s\"", hash);
}

/* Whether what the library has now may be overwritten. */
static bool may_change(const entry *e, change_kind kind) {
    spx_hex seen = last_seen(e);
    if (!e->version || strcmp(seen.text, e->hash.text) == 0 ||
        (kind != PUT && strcmp(cli_state_get(key_of(e, "listed")).text, e->hash.text) == 0)) {
        return true;
    }
    const char *author = cli_string(e->version, "author");
    return !*seen.text &&
           (kind != PUT || !*author || strcmp(author, cli_get(e->call, "--author")) == 0);
}

static const char *override_of(change_kind kind) {
    return kind == DELETE ? "--force" : "--replace";
}

/* A change that may not be made is sent with a condition that fails, so that a script gets the same
 * problem from --json as when another's save comes at the last moment. */
static cli_status choose_condition(entry *e, change_kind kind, const char **out) {
    const char *hash = cli_get(e->call, "--if-match");
    if (hash || cli_has(e->call, override_of(kind))) {
        *out = hash ? if_match(hash) : NULL;
        return CLI_OK;
    }
    CLI_TRY(fetch_hash(e));
    if (!*e->hash.text) {
        *out = kind == DELETE ? NULL : IF_ABSENT;
        return CLI_OK;
    }
    CLI_TRY(fetch_version(e));
    *out = may_change(e, kind) ? if_match(e->hash.text) : IF_ABSENT;
    return CLI_OK;
}

static cli_status refuse_stale(const entry *e, change_kind kind, const cli_reply *reply) {
    if (cli_has(e->call, "--json")) {
        cli_print_document(cli_text_of(&reply->body));
    }
    if (cli_has(e->call, "--if-match")) {
        return CLI_FAIL(CONFLICT,
                        "--if-match: The library's %s '%s' does not have that hash. See 'spinifex "
                        "%s versions %s'.",
                        e->noun, e->name, e->noun, e->name);
    }
    const char *author = cli_string(e->version, "author");
    const char *which =
        may_change(e, kind)
            ? "was changed a moment ago"
            : cli_format("was saved%s%s as version %.0f, which you have not seen",
                         *author ? " by " : "", author, cli_number(e->version, "version"));
    const char *mend =
        kind != PUT ? cli_format("Look at 'spinifex %s versions %s' first", e->noun, e->name)
        : e->is_biome
            ? cli_format("Make your change again in what 'spinifex biome show %s' prints", e->name)
            : cli_format("Start again from what 'spinifex model get %s FILE' gives", e->name);
    return CLI_FAIL(CONFLICT, "The %s '%s' %s. %s, or give %s.", e->noun, e->name, which, mend,
                    override_of(kind));
}

/* Saving what the library has already overwrites nothing. If that is the case, `refusal` becomes
 * the reply to a dry run. */
static cli_status accept_if_same(const entry *e, cli_request request, cli_reply *refusal) {
    request.condition = if_match(e->hash.text);
    request.is_change = false;
    if (!cli_has(e->call, "--dry-run")) {
        request.path = cli_with_parameter(request.path, "dry_run", "true");
    }
    cli_reply trial;
    cli_status status = cli_http_send(&request, &trial);
    if (!status && cli_says(trial.json, "hash", e->hash.text)) {
        cli_reply_free(refusal);
        *refusal = trial;
    } else {
        cli_reply_free(&trial);
    }
    return status;
}

/* `document` is the file that the body came from, if that is JSON. */
static cli_status send_change(const cli_call *call, change_kind kind, cli_request request,
                              const cli_document *document) {
    entry e = entry_of(call);
    cli_reply reply = {0};
    cli_status status = choose_condition(&e, kind, &request.condition);
    status = status ? status : cli_http_send(&request, &reply);
    if (!status && reply.status == 412 && kind == PUT && e.version) {
        status = accept_if_same(&e, request, &reply);
    }
    if (!status) {
        status = reply.status == 412 ? refuse_stale(&e, kind, &reply)
                                     : cli_conclude(call, &reply, cli_get(call, "FILE"), document);
    }
    if (!status && !cli_has(call, "--dry-run")) {
        remember(&e, cli_string(reply.json, "hash"), kind != DELETE);
    }
    cli_reply_free(&reply);
    cJSON_Delete(e.version);
    return status;
}

cli_status cli_library_put(cli_call *call) {
    const char *path = cli_get(call, "FILE");
    cli_request request = cli_request_of(call);
    if (!cli_get(call, "BIOME")) {
        CLI_TRY(cli_attach_file(path, &request));
        cli_status status = send_change(call, PUT, request, NULL);
        fclose(request.upload);
        return status;
    }
    cli_document document;
    cli_status status = cli_document_read_json(path, &document);
    if (!status) {
        request.body = cli_text_of(&document.text);
        status = send_change(call, PUT, request, &document);
    }
    spx_buffer_free(&document.text);
    return status;
}

cli_status cli_library_delete(cli_call *call) {
    return send_change(call, DELETE, cli_request_of(call), NULL);
}

cli_status cli_library_restore(cli_call *call) {
    return send_change(call, RESTORE, cli_request_of(call), NULL);
}
