/* The part of send.h that makes requests. */
#include <stdlib.h>
#include <string.h>

#include "core/base/json_write.h"
#include "parse.h"
#include "platform/process.h"
#include "send.h"

enum { MAX_NUMBERS = 8 };

cli_status cli_connect(const cli_call *call) {
    return cli_http_open(&(cli_server){
        .url = cli_get(call, "--url"),
        .token = spx_process_variable("SPINIFEX_TOKEN"),
        .retries = cli_get_number(call, "--retries", 0),
        .timeout_s = SPX_MIN(cli_get_number(call, "--timeout", 0), 1e6),
        .wait_s = cli_get_number(call, "--wait", 0),
    });
}

static bool goes_to(const cli_value *value, char part) {
    return value->option->wire && value->option->wire[0] == part;
}

static const char *flag_value(const cli_option *option) {
    return option->shape ? option->shape : "true";
}

const char *cli_with_parameter(const char *path, const char *name, const char *value) {
    spx_buffer out = {0};
    spx_buffer_printf(&out, "%s%c%s=", path, strchr(path, '?') ? '&' : '?', name);
    cli_http_escape(&out, value);
    return cli_keep(&out);
}

/* All the values of a repeated option, with commas between. */
static const char *joined(const cli_call *call, const cli_option *option) {
    spx_buffer all = {0};
    CLI_EACH_VALUE (value, call, option->name) {
        spx_buffer_printf(&all, "%s%s", all.size ? "," : "", value->text);
    }
    return cli_keep(&all);
}

static const char *query_value(const cli_call *call, const cli_option *option) {
    return option->type == CLI_FLAG ? flag_value(option) : joined(call, option);
}

static const char *get_parameter(const void *user, const char *name) {
    const cli_call *call = user;
    for (size_t i = 0; i < call->values.count; i++) {
        const cli_value *value = &call->values.items[i];
        if (goes_to(value, '?') && strcmp(value->option->wire + 1, name) == 0) {
            return query_value(call, value->option);
        }
    }
    return NULL;
}

spx_parameters cli_parameters_of(const cli_call *call, spx_problem *problem) {
    return (spx_parameters){call, get_parameter, problem};
}

const char *cli_fill(const cli_call *call, const char *pattern) {
    spx_buffer out = {0};
    for (const char *c = pattern; *c; c++) {
        if (*c == '{') {
            size_t length = strcspn(c + 1, "}");
            cli_http_escape(&out, cli_get(call, cli_format("%.*s", (int)length, c + 1)));
            c += length + 1;
        } else {
            spx_buffer_add(&out, c, 1);
        }
    }
    return cli_keep(&out);
}

static const char *path_of(const cli_call *call, const char *pattern) {
    const char *path = cli_fill(call, pattern);
    for (size_t i = 0; i < call->values.count; i++) {
        const cli_value *value = &call->values.items[i];
        const cli_option *option = value->option;
        if (goes_to(value, '?') && value == cli_next_value(call, option->name, NULL)) {
            path = cli_with_parameter(path, option->wire + 1, query_value(call, option));
        }
    }
    cli_option_list options = cli_options_of(call->command);
    for (size_t i = 0; i < options.own_count; i++) {
        if (options.items[i]->is_always_sent && !cli_has(call, options.items[i]->name)) {
            path = cli_with_parameter(path, options.items[i]->wire + 1, "false");
        }
    }
    return path;
}

static void put_numbers(spx_buffer *out, const char *text, const char *shape) {
    double numbers[MAX_NUMBERS] = {0};
    size_t count = cli_read_numbers(text, numbers, MAX_NUMBERS), used = 0;
    if (!shape && count > 1) {
        spx_put_numbers(out, NULL, numbers, count);
        return;
    }
    for (const char *c = shape ? shape : "#"; *c; c++) {
        spx_buffer number = {0};
        if (*c == '#' && used < count) {
            spx_put_number(&number, NULL, numbers[used++]);
            spx_buffer_add_text(out, cli_text_of(&number));
        } else {
            spx_buffer_add(out, c, 1);
        }
        spx_buffer_free(&number);
    }
}

/* An array of the pieces of all the option's values. */
static void put_list(spx_buffer *out, const cli_call *call, const cli_option *option) {
    spx_put_array(out, NULL);
    CLI_EACH_VALUE (value, call, option->name) {
        char *rest, *text = cli_format("%s", value->text);
        const char *gap = option->type == CLI_POINTS ? " " : ", ";
        for (char *piece = strtok_r(text, gap, &rest); piece; piece = strtok_r(NULL, gap, &rest)) {
            if (option->type == CLI_POINTS) {
                put_numbers(out, piece, NULL);
            } else {
                spx_put_string(out, NULL, piece);
            }
        }
    }
    spx_end_array(out);
}

static const char *json_of(const cli_call *call, const cli_value *value) {
    const cli_option *option = value->option;
    spx_buffer out = {0};
    if (option->type == CLI_FLAG) {
        spx_put_raw(&out, NULL, flag_value(option));
    } else if (option->type == CLI_JSON) {
        spx_put_raw(&out, NULL, value->text);
    } else if (option->type == CLI_COUNT || option->type == CLI_NUMBERS) {
        put_numbers(&out, value->text, option->shape);
    } else if (option->type == CLI_WORDS || option->type == CLI_POINTS) {
        put_list(&out, call, option);
    } else {
        spx_put_string(&out, NULL,
                       option->type == CLI_PAIR ? strchr(value->text, '=') + 1 : value->text);
    }
    return cli_keep(&out);
}

void cli_body_set(cJSON *object, const char *pointer, const char *json) {
    size_t length = strcspn(pointer + 1, "/");
    const char *key = cli_format("%.*s", (int)length, pointer + 1), *rest = pointer + 1 + length;
    cJSON *member = cJSON_GetObjectItemCaseSensitive(object, key);
    if (!*rest || !cJSON_IsObject(member)) {
        cJSON_DeleteItemFromObjectCaseSensitive(object, key);
        member =
            *rest ? cJSON_AddObjectToObject(object, key) : cJSON_AddRawToObject(object, key, json);
        cli_need(member);
    }
    if (*rest) {
        cli_body_set(member, rest, json);
    }
}

cJSON *cli_body_new(const cli_call *call) {
    cJSON *body = cJSON_CreateObject();
    cli_need(body);
    for (size_t i = 0; i < call->values.count; i++) {
        const cli_value *value = &call->values.items[i];
        const char *wire = value->option->wire;
        bool is_gathered = value->option->type == CLI_WORDS || value->option->type == CLI_POINTS;
        if (!goes_to(value, '/') ||
            (is_gathered && value != cli_next_value(call, value->option->name, NULL))) {
            continue;
        }
        if (value->option->type == CLI_PAIR) {
            wire = cli_format("%s/%.*s", wire, (int)strcspn(value->text, "="), value->text);
        }
        cli_body_set(body, wire, json_of(call, value));
    }
    return body;
}

const char *cli_body_finish(cJSON *body) {
    char *printed = cJSON_PrintUnformatted(body);
    cli_need(printed);
    const char *kept = cli_format("%s", printed);
    cJSON_free(printed);
    cJSON_Delete(body);
    return kept;
}

const char *cli_body_option(const cli_call *call) {
    for (size_t i = 0; i < call->values.count; i++) {
        if (goes_to(&call->values.items[i], '/') && !call->values.items[i].is_fallback) {
            return call->values.items[i].option->name;
        }
    }
    return NULL;
}

cli_request cli_request_of(const cli_call *call) {
    const char *route = call->command->route;
    size_t length = strcspn(route, " ");
    return (cli_request){
        .method = cli_format("%.*s", (int)length, route),
        .path = path_of(call, route + length + 1),
        .body =
            route[0] == 'P' ? cli_body_finish(cli_body_new(call)) : NULL, /* POST, PUT and PATCH */
        .is_change = call->command->effect != CLI_READS && !cli_has(call, "--dry-run"),
    };
}
