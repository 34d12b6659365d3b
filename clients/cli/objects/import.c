#include "objects/import.h"

#include <string.h>

#include "core/base/json_write.h"
#include "objects/compare.h"
#include "objects/origin.h"
#include "parse.h"
#include "send.h"
#include "state.h"

typedef struct import {
    cli_call *call;
    const char *origin; /* or NULL */
    spx_hex path_hash;  /* of where the file lies on this machine; empty for a pipe */
    bool is_in_repository;
    cli_objects objects;
    cli_comparison comparison;
    size_t prune_count;
    double request_bytes; /* the most that the server takes in one */
    cli_reply reply;      /* the last that changed anything */
} import;

static size_t change_count(const import *job) {
    return job->prune_count + job->objects.list.count;
}

/* Deletions come first, since a new plant may stand where a pruned one did. */
static cli_object change_at(const import *job, size_t i) {
    return i < job->prune_count ? (cli_object){job->comparison.unlisted.items[i], .json = "null"}
                                : job->objects.list.items[i - job->prune_count];
}

/* Writes as many as one request holds, from `first`. Gives the index of the next. */
static size_t write_batch(const import *job, size_t first, spx_buffer *out) {
    size_t i = first;
    spx_put_object(out, NULL);
    for (; i < change_count(job); i++) {
        cli_object object = change_at(job, i);
        size_t size = out->size + strlen(object.id) + strlen(object.json) + strlen(",\"\":}");
        if (i > first && (double)size > job->request_bytes) {
            break;
        }
        spx_put_raw(out, object.id, object.json);
    }
    spx_end_object(out);
    return i;
}

/* The error for two objects in one place has no pointer, but its detail quotes their ids. */
static bool clashes_with_unlisted(const import *job, const cJSON *problem) {
    for (size_t i = 0; i < job->comparison.unlisted.count && cli_says(problem, "code", "conflict");
         i++) {
        char quoted[SPX_NAME_LENGTH + sizeof "''"];
        snprintf(quoted, sizeof quoted, "'%s'", job->comparison.unlisted.items[i]);
        if (strstr(cli_string(problem, "detail"), quoted)) {
            return true;
        }
    }
    return false;
}

static cli_status refuse_batch(const import *job, const cli_reply *reply) {
    cli_status status =
        cli_refusal(job->call, reply, cli_objects_place(&job->objects, reply->json));
    if (clashes_with_unlisted(job, reply->json)) {
        cli_note("%s placed one of them, and no longer lists it. --prune deletes it.", job->origin);
    }
    return status;
}

static cli_status send_batch(import *job, const char *body) {
    cli_call *call = job->call;
    cli_reply reply;
    cli_request request = cli_request_of(call);
    request.body = body;
    cli_status status = cli_http_send(&request, &reply);
    /* A dry run of a later request still meets what an earlier one would have deleted. */
    bool is_excused = job->prune_count && job->reply.json && cli_has(call, "--dry-run") &&
                      clashes_with_unlisted(job, reply.json);
    if (!status && !cli_at(reply.json, "changed") && !is_excused) {
        status = refuse_batch(job, &reply);
    }
    if (cli_has(call, "--if-revision") && !cli_has(call, "--dry-run")) {
        cli_set(call, "--if-revision", cli_format("%.0f", cli_number(reply.json, "revision")));
    }
    if (!job->reply.json || cli_is(reply.json, "changed")) {
        cli_reply_free(&job->reply);
        job->reply = reply;
    } else {
        cli_reply_free(&reply);
    }
    return status;
}

static cli_status send_batches(import *job) {
    cli_status status = CLI_OK;
    size_t next = 0, count = change_count(job);
    cli_reply_free(&job->reply);
    do {
        spx_buffer body = {0};
        size_t first = next;
        cli_progress("Sending", (double)first, (double)count, false);
        next = write_batch(job, first, &body);
        status = send_batch(job, cli_text_of(&body));
        spx_buffer_free(&body);
        if (status && first && !cli_has(job->call, "--dry-run")) {
            cli_warn("The first %zu changes were made. Run this again, or 'spinifex undo'.", first);
        }
    } while (!status && next < count);
    return status;
}

/* If the changes need several requests, all are first tried as a dry run, and share one step of
 * undo. */
static cli_status try_batches_first(import *job) {
    spx_buffer body = {0};
    bool is_one_request = write_batch(job, 0, &body) == change_count(job);
    spx_buffer_free(&body);
    if (is_one_request || cli_has(job->call, "--dry-run")) {
        return CLI_OK;
    }
    if (!cli_get(job->call, "--group")) {
        cli_set(job->call, "--group", cli_format("import-%s", spx_hash_hex(cli_random()).text));
    }
    cli_set(job->call, "--dry-run", "");
    cli_status status = send_batches(job);
    cli_set(job->call, "--dry-run", NULL);
    return status;
}

static cli_status read_objects(import *job) {
    cli_reply scene, health = {0};
    const char *mark = cli_get(job->call, "--decimal");
    char decimal = !mark ? 0 : strcmp(mark, "comma") == 0 ? ',' : '.';
    cli_status status = cli_fetch_json(job->call, cli_fill(job->call, "scenes/{SCENE}"), &scene);
    status = status ? status : cli_fetch_json(job->call, "health", &health);
    if (!status) {
        job->request_bytes = cli_number(cli_at(health.json, "limits"), "json_bytes");
        status = cli_objects_read(cli_get(job->call, "FILE"), cli_at(scene.json, "species"),
                                  decimal, &job->objects);
    }
    if (!status) {
        cli_objects_warn_of_strays(&job->objects, scene.json);
    }
    if (!status && job->origin) {
        cli_objects_set_origin(&job->objects, job->origin);
    }
    cli_reply_free(&scene);
    cli_reply_free(&health);
    return status;
}

/* Under this the user's state has the path of the file that they last imported with this origin. */
static const char *state_key(const import *job) {
    return cli_format("origin %s %s", cli_get(job->call, "SCENE"), job->origin);
}

/* Two files of one name have one origin, so the unlisted objects may be another file's. They are
 * this file's if the user last imported this very path, or if it is in a git repository, where it
 * may be a clone's copy, and still lists some object of the origin. */
static bool may_be_another_file(const import *job) {
    return job->comparison.unlisted.count && !cli_has(job->call, "--origin") &&
           !(job->is_in_repository && job->comparison.still_listed) &&
           strcmp(cli_state_get(state_key(job)).text, job->path_hash.text) != 0;
}

static const char *unlisted_ids(const import *job) {
    cli_names names = {0};
    for (size_t i = 0; i < job->comparison.unlisted.count; i++) {
        cli_names_add(&names, job->comparison.unlisted.items[i]);
    }
    return cli_names_text(&names);
}

static const char *doubt_of(const import *job) {
    return cli_format(
        "%s does not list these objects of its origin, '%s': %s. If another file placed "
        "those, give this one an --origin of its own. If this one did, --prune "
        "--origin '%s' deletes them.",
        job->objects.document.name, job->origin, unlisted_ids(job), job->origin);
}

static void report(const import *job, bool is_in_doubt) {
    const cli_comparison *c = &job->comparison;
    bool is_json = cli_has(job->call, "--json"), is_trial = cli_has(job->call, "--dry-run");
    void (*say)(const char *format, ...) SPX_PRINTF(1) = is_json ? cli_note : cli_tell;
    cli_words unlisted = cli_count((double)c->unlisted.count, "object");
    if (is_json) {
        cli_print_document(cli_text_of(&job->reply.body));
    } else {
        cli_show_edit(job->call, job->reply.json, "imported %s",
                      cli_count((double)job->objects.list.count, "object").text);
    }
    if (c->replaced.count) {
        say("%s %s that differed from the file: %s.", is_trial ? "Would replace" : "Replaced",
            cli_count(c->replaced.count, "object").text, cli_names_text(&c->replaced));
    }
    if (job->prune_count) {
        say("%s %s that %s no longer lists: %s.", is_trial ? "Would delete" : "Deleted",
            unlisted.text, job->origin, unlisted_ids(job));
    } else if (is_in_doubt) {
        cli_warn("%s", doubt_of(job));
    } else if (c->unlisted.count) {
        cli_warn("The scene still has %s that %s placed and no longer lists: %s. --prune deletes "
                 "what is no longer listed.",
                 unlisted.text, job->origin, unlisted_ids(job));
    }
    if (c->taken.count) {
        cli_warn("%s takes over %s of another origin: %s.", job->objects.document.name,
                 cli_count(c->taken.count, "object").text, cli_names_text(&c->taken));
    }
}

static cli_status run_import(import *job) {
    CLI_TRY(read_objects(job));
    if (!job->origin && cli_has(job->call, "--prune")) {
        return cli_misuse(job->call, "--prune needs --origin for a pipe, which has no name.");
    }
    CLI_TRY(cli_objects_compare(job->call, &job->objects, job->origin, &job->comparison));
    bool is_in_doubt = may_be_another_file(job), prunes = cli_has(job->call, "--prune");
    if (is_in_doubt && prunes) {
        return CLI_FAIL(CONFLICT, "%s", doubt_of(job));
    }
    job->prune_count = prunes ? job->comparison.unlisted.count : 0;
    CLI_TRY(try_batches_first(job));
    CLI_TRY(send_batches(job));
    if (job->origin && !cli_has(job->call, "--dry-run")) {
        /* Once two files may share the origin, neither may prune it without --origin. */
        cli_state_set(state_key(job), is_in_doubt ? "" : job->path_hash.text);
    }
    report(job, is_in_doubt);
    return CLI_OK;
}

cli_status cli_import_objects(cli_call *call) {
import job = {call, .origin = cli_get(call, "--origin") };
    const char *path = cli_absolute_path(cli_get(call, "FILE"));
    if (path) {
        job.origin = job.origin ? job.origin : cli_origin_of(path);
        job.is_in_repository = cli_path_in_repository(path) != NULL;
        job.path_hash = spx_hash_hex(spx_hash_text(0, path));
    }
    cli_status status = run_import(&job);
    spx_free(job.comparison.unlisted.items);
    cli_objects_free(&job.objects);
    cli_reply_free(&job.reply);
    return status;
}
