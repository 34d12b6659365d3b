/* The route table and the list of errors say what proto/openapi.json says, and nothing more. */
#include <cJSON.h>
#include <ctype.h>
#include <string.h>

#include "harness.h"
#include "server/api/routes.h"

static cJSON *read_document(void) {
    spx_buffer text = read_test_file(SPX_SOURCE_DIR, "proto/openapi.json");
    cJSON *document = cJSON_Parse(spx_buffer_text(&text));
    spx_buffer_free(&text);
    ck_assert_ptr_nonnull(document);
    return document;
}

static const cJSON *at(const cJSON *object, const char *key) {
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static const char *text_at(const cJSON *object, const char *key) {
    const char *text = cJSON_GetStringValue(at(object, key));
    return text ? text : "";
}

static const cJSON *operation_of(const cJSON *document, const spx_route *route) {
    spx_name method = spx_name_of(route->method);
    for (char *letter = method.text; *letter; letter++) {
        *letter = (char)tolower((unsigned char)*letter);
    }
    return at(at(at(document, "paths"), route->path), method.text);
}

static int count_words(const char *words) {
    int count = *words != '\0';
    for (; *words; words++) {
        count += *words == ' ';
    }
    return count;
}

static void check_query(const cJSON *document, const spx_route *route, const cJSON *operation) {
    const cJSON *shared = at(at(document, "components"), "parameters"), *entry;
    uint64_t found = 0;
    cJSON_ArrayForEach (entry, at(operation, "parameters")) {
        const char *reference = strrchr(text_at(entry, "$ref"), '/');
        const cJSON *parameter = reference ? at(shared, reference + 1) : entry;
        if (strcmp(text_at(parameter, "in"), "query") == 0) {
            int index = spx_words_find(route->query, text_at(parameter, "name"));
            ck_assert_msg(index >= 0, "%s %s does not take the documented '%s'", route->method,
                          route->path, text_at(parameter, "name"));
            found |= UINT64_C(1) << index;
        }
    }
    for (int i = 0; i < count_words(route->query); i++) {
        ck_assert_msg(found >> i & 1, "%s %s takes the undocumented '%s'", route->method,
                      route->path, spx_words_at(route->query, i).text);
    }
}

TEST(each_route_is_documented_with_its_query_and_body) {
    cJSON *document = read_document();
    for (const spx_route *route = spx_routes; route < spx_routes + spx_route_count; route++) {
        const cJSON *operation = operation_of(document, route);
        ck_assert_msg(operation, "openapi.json lacks %s %s", route->method, route->path);
        check_query(document, route, operation);

        const cJSON *content = at(at(operation, "requestBody"), "content");
        spx_body body = at(content, "application/json") ? SPX_JSON_BODY : SPX_FILE_BODY;
        body = at(content, "model/gltf-binary") ? SPX_MODEL_BODY : body;
        ck_assert_msg(route->body == (content ? body : SPX_NO_BODY),
                      "%s %s takes another kind of body", route->method, route->path);
        ck_assert_msg((route->role == SPX_ROLE_ANYONE) == (at(operation, "security") != NULL),
                      "%s %s differs on whether it needs a token", route->method, route->path);
    }
    cJSON_Delete(document);
}

TEST(each_documented_operation_has_one_route) {
    cJSON *document = read_document();
    const cJSON *path, *operation;
    cJSON_ArrayForEach (path, at(document, "paths")) {
        cJSON_ArrayForEach (operation, path) {
            int count = 0;
            for (size_t i = 0; i < spx_route_count; i++) {
                count += operation_of(document, &spx_routes[i]) == operation;
            }
            ck_assert_msg(count == 1 || strcmp(operation->string, "parameters") == 0,
                          "%s %s has %d routes", operation->string, path->string, count);
        }
    }
    cJSON_Delete(document);
}

TEST(the_documented_error_codes_are_those_of_the_server) {
    static const char *const codes[] = {
#define X(name, code, status, title) code,
        SPX_ERROR_MAP(X)
#undef X
    };
    cJSON *document = read_document();
    const cJSON *listed = at(at(at(at(document, "components"), "schemas"), "ErrorCode"), "enum");
    for (size_t i = 0; i < SPX_COUNT(codes); i++) {
        ck_assert_pstr_eq(cJSON_GetStringValue(cJSON_GetArrayItem(listed, (int)i)), codes[i]);
    }
    ck_assert_int_eq(cJSON_GetArraySize(listed), SPX_COUNT(codes));
    cJSON_Delete(document);
}
