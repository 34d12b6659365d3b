/* Files of objects, as `spinifex object import` reads them: CSV or JSON, in any encoding. It either
 * prints one reason or gives objects, each of them JSON, with a name and a line. */
#include <stdio.h>

#include "core/base/json_syntax.h"
#include "files.h"
#include "fuzz.h"
#include "objects/list.h"

static const char SCENE[] = "{\"rect\":[-64,-64,64,64],\"species\":{\"vegetation/mulga\":{},"
                            "\"vegetation/gum\":{},\"creek/gum\":{}}}";

/* ---- In place of the program's files and terminal ---- */

static fuzz_bytes file;
static size_t error_count;

const char *cli_input_name(const char *path) {
    return path;
}

cli_status cli_read_file(const char *path, size_t most_bytes, spx_buffer *out) {
    (void)path, (void)most_bytes;
    spx_buffer_add(out, file.data, file.size);
    return CLI_OK;
}

const char *cli_extension(const char *path) {
    (void)path;
    return "";
}

SPX_VPRINTF(1) static void check_line(const char *format, va_list args) {
    spx_buffer line = {0};
    cli_vprintf(&line, format, args);
    expect(strstr(cli_text_of(&line), "sheet"), "no file is named in: %s", cli_text_of(&line));
    spx_buffer_free(&line);
}

void cli_warn(const char *format, ...) {
    va_list args;
    va_start(args, format);
    check_line(format, args);
    va_end(args);
}

void cli_error(const char *format, ...) {
    va_list args;
    va_start(args, format);
    check_line(format, args);
    va_end(args);
    error_count++;
}

cli_words cli_count(double count, const char *of) {
    cli_words words;
    snprintf(words.text, sizeof words.text, "%.0f %s", count, of);
    return words;
}

/* ---- The target ---- */

static void check_object(const cli_objects *objects, const cli_object *object) {
    spx_problem problem = {0};
    expect(spx_name_is_valid(object->id), "'%s' is no name", object->id);
    expect_ok(spx_json_check_syntax(object->json, strlen(object->json), &problem), &problem);
    expect(objects->root || !strstr(object->json, "null") ||
               strstr(cli_text_of(&objects->document.text), "null"),
           "a number is not finite: %s", object->json);
}

static void check_place(const cli_objects *objects, const cli_object *object) {
    char text[128];
    snprintf(text, sizeof text, "{\"pointer\":\"/%s/position/1\"}", object->id);
    cJSON *refusal = cJSON_Parse(text);
    expect(cli_objects_place(objects, refusal), "'%s' has no line", object->id);
    cJSON_Delete(refusal);
}

void fuzz_one(fuzz_bytes input) {
    file = input;
    error_count = 0;
    cJSON *scene = cJSON_Parse(SCENE);
    const char decimal = "\0\0.,"[input.size % 4];
    cli_objects objects;
    cli_status status = cli_objects_read("sheet", cli_at(scene, "species"), decimal, &objects);
    expect(status == CLI_OK ? error_count == 0 : status == CLI_REFUSED && error_count == 1,
           "it ends with %d after %zu messages", status, error_count);
    if (status == CLI_OK && objects.list.count) {
        for (size_t i = 0; i < objects.list.count; i++) {
            check_object(&objects, &objects.list.items[i]);
        }
        check_place(&objects, &objects.list.items[objects.list.count - 1]);
        cli_objects_warn_of_strays(&objects, scene);
    }
    cli_objects_free(&objects);
    cJSON_Delete(scene);
}
