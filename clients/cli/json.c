#include "json.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

#include "advice.h"
#include "core/base/exact.h"
#include "core/base/json_copy.h"
#include "core/base/json_write.h"
#include "core/base/limits.h"
#include "platform/date.h"

const cJSON *cli_at(const cJSON *json, const char *key) {
    return key ? cJSON_GetObjectItemCaseSensitive(json, key) : json;
}

const cJSON *cli_first(const cJSON *container) {
    return container ? container->child : NULL;
}

const char *cli_string(const cJSON *json, const char *key) {
    const char *text = cJSON_GetStringValue(cli_at(json, key));
    return text ? text : "";
}

double cli_number(const cJSON *json, const char *key) {
    const cJSON *value = cli_at(json, key);
    return cJSON_IsNumber(value) ? value->valuedouble : 0;
}

bool cli_is(const cJSON *json, const char *key) {
    return cJSON_IsTrue(cli_at(json, key));
}

bool cli_says(const cJSON *json, const char *key, const char *text) {
    return strcmp(cli_string(json, key), text) == 0;
}

spx_rect cli_rect_at(const cJSON *json, const char *key) {
    double n[4];
    for (int i = 0; i < 4; i++) {
        n[i] = spx_clamp(cli_number(cJSON_GetArrayItem(cli_at(json, key), i), NULL),
                         -SPX_MAX_COORDINATE_M, SPX_MAX_COORDINATE_M);
    }
    return (spx_rect){n[0], n[1], n[2], n[3]};
}

cli_words cli_list(const cJSON *json, const char *key) {
    cli_words words = {""};
    CLI_EACH (item, cli_at(json, key)) {
        size_t used = strlen(words.text);
        char number[32];
        snprintf(number, sizeof number, "%.9g", round(cli_number(item, NULL) * 1e3) / 1e3 + 0.0);
        snprintf(words.text + used, sizeof words.text - used, "%s%s", used ? "," : "",
                 cJSON_IsNumber(item) ? number : cli_string(item, NULL));
    }
    return words;
}

cli_words cli_time(const cJSON *json, const char *key) {
    cli_words words = {""};
    time_t seconds = (time_t)spx_clamp(cli_number(json, key), 0, 1e11);
    struct tm local;
    if (spx_date_in_local_time(seconds, &local)) {
        strftime(words.text, sizeof words.text, "%Y-%m-%d %H:%M:%S", &local);
    }
    return words;
}

void cli_put(spx_buffer *out, const char *key, const cJSON *json) {
    spx_problem unused = {0};
    if (!json) {
        spx_put_string(out, key, NULL);
        return;
    }
    spx_put_json(out, key, (spx_json){.node = (cJSON *)json, .problem = &unused});
}

size_t cli_show_warnings(const cJSON *reply, const char *about) {
    size_t count = 0;
    CLI_EACH (warning, cli_at(reply, "warnings")) {
        cli_warn("%s%s%s", about ? about : "", about ? ": " : "",
                 cli_advice(cli_string(warning, NULL)));
        count++;
    }
    return count;
}
