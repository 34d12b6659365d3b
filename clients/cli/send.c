/* The part of send.h that deals with single replies. */
#include "send.h"

#include <string.h>

#include "advice.h"
#include "core/base/json_write.h"
#include "parse.h"
#include "platform/terminal.h"

/* Whether one JSON pointer is the other, or leads to something inside it. */
static bool is_within(const char *inner, const char *outer) {
    size_t length = strlen(outer);
    return strncmp(inner, outer, length) == 0 && strchr("/", inner[length]);
}

/* The option that the pointer leads into, even one that is missing. */
static const char *option_at(const cli_call *call, const char *pointer) {
    cli_option_list options = cli_options_of(call->command);
    const cli_option *found = NULL;
    for (size_t i = 0; i < options.own_count && *pointer; i++) {
        const cli_option *o = options.items[i];
        bool is_better = !found || (o->wire && strlen(o->wire) > strlen(found->wire));
        if (o->wire && is_better &&
            (cli_has(call, o->name) ? is_within(pointer, o->wire)
                                    : strcmp(pointer, o->wire) == 0)) {
            found = o;
        }
    }
    return found ? found->name : NULL;
}

static cli_status status_of(long http_status) {
    if (http_status == 401 || http_status == 403) {
        return CLI_DENIED;
    }
    if (http_status == 409 || http_status == 410 || http_status == 412) {
        return CLI_CONFLICT;
    }
    return http_status / 100 == 4 ? CLI_REFUSED : CLI_FAILED;
}

static cli_status refuse_stranger(const cli_reply *reply) {
    if (reply->status >= 502 && reply->status <= 504) {
        return CLI_FAIL(
            UNREACHABLE, "The proxy at %s answered %ld: spinifexd is down or busy behind it.%s",
            cli_http_address(), reply->status, reply->follows_a_loss ? " " CLI_IN_DOUBT : "");
    }
    if (reply->status == 413) {
        return CLI_FAIL(REFUSED, "The proxy at %s takes no body so large. Raise its limit.",
                        cli_http_address());
    }
    cli_error("%s answered %ld, but not as spinifexd does. Check --url or SPINIFEX_URL, and any "
              "proxy between.",
              cli_http_address(), reply->status);
    return status_of(reply->status) == CLI_DENIED ? CLI_DENIED : CLI_UNREACHABLE;
}

cli_status cli_refusal(const cli_call *call, const cli_reply *reply, const char *place) {
    const cJSON *problem = reply->json;
    if (!*cli_string(problem, "code")) {
        return refuse_stranger(reply);
    }
    if (cli_has(call, "--json")) {
        cli_print_document(cli_text_of(&reply->body));
    }
    place = place ? place : option_at(call, cli_string(problem, "pointer"));
    cli_error("%s%s%s", place ? place : "", place ? ": " : "",
              cli_advice(cli_string(problem, "detail")));
    if (cli_says(problem, "code", "unauthorized") || cli_says(problem, "code", "forbidden_role")) {
        cli_note("spinifex takes its token from SPINIFEX_TOKEN.");
    }
    return status_of(reply->status);
}

cli_status cli_refuse_problem(const cli_call *call, const spx_problem *problem, const char *place) {
    cli_need(problem->code != SPX_ERR_NO_MEMORY);
    cli_reply reply = {.status = spx_err_status(problem->code)};
    spx_put_object(&reply.body, NULL);
    spx_put_string(&reply.body, "code", spx_err_code(problem->code));
    spx_put_string(&reply.body, "title", spx_err_title(problem->code));
    spx_put_integer(&reply.body, "status", reply.status);
    spx_put_string(&reply.body, "detail", problem->detail);
    spx_end_object(&reply.body);
    reply.json = cJSON_Parse(cli_text_of(&reply.body));
    cli_need(reply.json);
    cli_status status = cli_refusal(call, &reply, place);
    cli_reply_free(&reply);
    return status;
}

static bool is_success(const cli_reply *reply) {
    return reply->status / 100 == 2;
}

cli_status cli_fetch(const cli_call *call, const cli_request *request, cli_reply *out) {
    CLI_TRY(cli_http_send(request, out));
    return is_success(out) ? CLI_OK : cli_refusal(call, out, NULL);
}

cli_status cli_fetch_json(const cli_call *call, const char *path, cli_reply *out) {
    CLI_TRY(cli_fetch(call, &(cli_request){"GET", .path = path}, out));
    return out->json ? CLI_OK : refuse_stranger(out);
}

static cli_status present(const cli_call *call, const cli_reply *reply) {
    if (!reply->json && reply->status != 204) {
        return refuse_stranger(reply);
    }
    if (cli_has(call, "--json")) {
        cli_print_document(cli_text_of(&reply->body));
        return CLI_OK;
    }
    if (call->command->show) {
        call->command->show(call, reply->json);
    } else {
        cli_show_edit(call, reply->json, "%s", cli_fill(call, call->command->done));
    }
    cli_show_warnings(reply->json, NULL);
    return CLI_OK;
}

cli_status cli_conclude(const cli_call *call, const cli_reply *reply, const char *path,
                        const cli_document *document) {
    if (is_success(reply)) {
        return present(call, reply);
    }
    const char *pointer = cli_string(reply->json, "pointer");
    const char *place =
        path && (reply->status == 413 || reply->status == 422) ? cli_input_name(path) : NULL;
    if (document && *pointer) {
        place = cli_format("%s, line %zu (%s)", document->name,
                           cli_document_line(document, pointer), pointer);
    }
    return cli_refusal(call, reply, place);
}

cli_status cli_send(const cli_call *call, const cli_request *request, cli_reply *out) {
    CLI_TRY(cli_http_send(request, out));
    return cli_conclude(call, out, NULL, NULL);
}

static cli_status send_from(const cli_call *call, const cli_request *request, const char *path,
                            const cli_document *document) {
    cli_reply reply;
    cli_status status = cli_http_send(request, &reply);
    status = status ? status : cli_conclude(call, &reply, path, document);
    cli_reply_free(&reply);
    return status;
}

cli_status cli_send_plainly(const cli_call *call) {
    cli_request request = cli_request_of(call);
    return send_from(call, &request, NULL, NULL);
}

cli_status cli_send_document(const cli_call *call, const char *path) {
    if (cli_body_option(call)) {
        return cli_misuse(call, "Give a file or %s, not both.", cli_body_option(call));
    }
    cli_document document;
    cli_status status = cli_document_read_json(path, &document);
    if (!status) {
        cli_request request = cli_request_of(call);
        request.body = cli_text_of(&document.text);
        status = send_from(call, &request, path, &document);
    }
    spx_buffer_free(&document.text);
    return status;
}

cli_status cli_attach_file(const char *path, cli_request *request) {
    request->body = NULL;
    request->label = "Sending";
    return cli_input_open(path, &request->upload);
}

cli_status cli_upload(cli_call *call) {
    const char *path = cli_get(call, "FILE");
    cli_request request = cli_request_of(call);
    CLI_TRY(cli_attach_file(path, &request));
    cli_status status = send_from(call, &request, path, NULL);
    fclose(request.upload);
    return status;
}

static void show_result(const cli_call *call, const char *path, const cli_output *output,
                        double revision, const char *image) {
    if (!cli_has(call, "--json")) {
        const char *of_revision = cli_format(" of revision %.0f", revision);
        cli_tell("Wrote %s: %s%s.", path, cli_size((double)output->size_bytes).text,
                 revision ? of_revision : "");
        if (*image) {
            char *options = cli_format("&%s", image), *rest;
            spx_buffer line = {0};
            for (char *o = strtok_r(options, "&", &rest); o; o = strtok_r(NULL, "&", &rest)) {
                spx_buffer_printf(&line, " --%s", o);
            }
            cli_tell("To import it as it was:%s", cli_keep(&line));
        }
        return;
    }
    spx_buffer out = {0};
    spx_put_object(&out, NULL);
    spx_put_string(&out, "file", path);
    spx_put_integer(&out, "bytes", (int64_t)output->size_bytes);
    spx_put_number(&out, "revision", revision ? revision : NAN);
    if (*image) {
        spx_put_string(&out, "image", image);
    }
    spx_end_object(&out);
    cli_print_document(cli_keep(&out));
}

cli_status cli_open_result(const cli_call *call, cli_output *out) {
    const char *path = cli_get(call, "FILE");
    if (strcmp(path, "-") == 0 && spx_is_terminal(stdout)) {
        cli_misuse(call, "That is not for a terminal. Name a file, or pipe it somewhere.");
        return CLI_USAGE;
    }
    return cli_output_open(path, out);
}

cli_status cli_close_result(const cli_call *call, cli_output *output, cli_status status,
                            double revision, const char *image) {
    CLI_TRY(cli_output_close(output, status));
    if (!output->is_direct) {
        show_result(call, cli_get(call, "FILE"), output, revision, image);
    }
    return CLI_OK;
}

cli_status cli_send_for_file(const cli_call *call, const cli_request *request, cli_reply *out) {
    cli_output output;
    cli_request to_file = *request;
    to_file.output = &output;
    to_file.is_file = true;
    to_file.label = "Fetching";
    CLI_TRY(cli_open_result(call, &output));
    cli_status status = cli_fetch(call, &to_file, out);
    return cli_close_result(call, &output, status, out->revision, out->image);
}

cli_status cli_download(cli_call *call) {
    cli_request request = cli_request_of(call);
    cli_reply reply = {0};
    cli_status status = cli_send_for_file(call, &request, &reply);
    cli_reply_free(&reply);
    return status;
}

void cli_show_edit(const cli_call *call, const cJSON *reply, const char *format, ...) {
    spx_buffer text = {0};
    va_list args;
    va_start(args, format);
    cli_vprintf(&text, format, args);
    va_end(args);
    const char *scene = cli_get(call, "SCENE"), *what = cli_keep(&text);
    const char *lead = scene ? cli_format("%s: ", scene) : "";
    if (cJSON_IsFalse(cli_at(reply, "changed")) && !cli_is(reply, "wind_changed")) {
        cli_tell("%snothing to change (revision %.0f)", lead, cli_number(reply, "revision"));
    } else if (cli_has(call, "--dry-run")) {
        cli_tell("%swould have %s (dry run)", lead, what);
    } else if (cli_at(reply, "revision")) {
        cli_tell("%s%s (revision %.0f)", lead, what, cli_number(reply, "revision"));
    } else {
        cli_tell("%s%s", lead, what);
    }
}
