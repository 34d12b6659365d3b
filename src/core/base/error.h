/* The one list of errors, and the problem that carries one to a person.
 * A function that can fail returns spx_err and takes a spx_problem to fill. The first failure
 * stands: filling a problem that is already filled changes nothing. */
#ifndef SPX_BASE_ERROR_H
#define SPX_BASE_ERROR_H

#include <stdarg.h>

#include "core/base/compiler.h"

/* X(name, stable code, HTTP status, title) */
#define SPX_ERROR_MAP(X)                                                                 \
    X(BAD_REQUEST, "bad_request", 400, "Malformed request")                              \
    X(INVALID_JSON, "invalid_json", 400, "Invalid JSON")                                 \
    X(UNKNOWN_PARAMETER, "unknown_parameter", 400, "Unknown query parameter")            \
    X(INVALID_PARAMETER, "invalid_parameter", 400, "Invalid query parameter")            \
    X(INVALID_NAME, "invalid_name", 400, "Invalid name")                                 \
    X(UNAUTHORIZED, "unauthorized", 401, "A token is needed")                            \
    X(FORBIDDEN_ROLE, "forbidden_role", 403, "The token's role is too low")              \
    X(FORBIDDEN_HOST, "forbidden_host", 403, "Host not allowed")                         \
    X(FORBIDDEN_ORIGIN, "forbidden_origin", 403, "Origin not allowed")                   \
    X(NOT_FOUND, "not_found", 404, "Not found")                                          \
    X(UNKNOWN_ROOM, "unknown_room", 404, "Unknown room")                                 \
    X(STALE_BIN, "stale_bin", 404, "The bin has changed")                                \
    X(METHOD_NOT_ALLOWED, "method_not_allowed", 405, "Method not allowed")               \
    X(TIMEOUT, "timeout", 408, "The request stopped arriving")                           \
    X(CONFLICT, "conflict", 409, "Conflicts with what is there")                         \
    X(REVISION_MISMATCH, "revision_mismatch", 409, "The scene has moved on")             \
    X(NO_STEP, "no_step", 409, "Nothing to undo or redo")                                \
    X(MODEL_IN_USE, "model_in_use", 409, "Scenes use the model")                         \
    X(MISSING_MODEL, "missing_model", 409, "The library lacks a model")                  \
    X(UNSEEN_CHANGES, "unseen_changes", 409, "The file is behind the scene")             \
    X(NEEDS_GENERATOR, "needs_generator", 409, "The scene's generator is too old")       \
    X(KEY_IN_USE, "idempotency_key_in_use", 409, "The request is still running")         \
    X(PAGE_EXPIRED, "page_expired", 410, "The page has expired")                         \
    X(REVISION_EXPIRED, "revision_expired", 410, "The revision is no longer kept")       \
    X(PRECONDITION_FAILED, "precondition_failed", 412, "The precondition does not hold") \
    X(BODY_TOO_LARGE, "body_too_large", 413, "Body too large")                           \
    X(EXPECTATION_FAILED, "expectation_failed", 417, "Unknown expectation")              \
    X(UNKNOWN_FIELD, "unknown_field", 422, "Unknown field")                              \
    X(MISSING_FIELD, "missing_field", 422, "Missing field")                              \
    X(WRONG_TYPE, "wrong_type", 422, "Wrong type")                                       \
    X(INVALID_VALUE, "invalid_value", 422, "Invalid value")                              \
    X(UNKNOWN_BIOME, "unknown_biome", 422, "Unknown biome")                              \
    X(UNKNOWN_LAYER, "unknown_layer", 422, "Unknown layer")                              \
    X(UNKNOWN_SPECIES, "unknown_species", 422, "Unknown species")                        \
    X(KEY_REUSED, "idempotency_key_reused", 422, "The key is another request's")         \
    X(INVALID_SOURCE, "invalid_source", 422, "Invalid source file")                      \
    X(INVALID_TEXT, "invalid_text", 422, "The file is not text")                         \
    X(INVALID_OBJECTS, "invalid_objects", 422, "Invalid file of objects")                \
    X(INVALID_IMAGE, "invalid_image", 422, "Invalid image")                              \
    X(INVALID_MODEL, "invalid_model", 422, "Invalid model")                              \
    X(INVALID_BUFFER, "invalid_buffer", 422, "Invalid instance buffer")                  \
    X(LIMIT_EXCEEDED, "limit_exceeded", 422, "Past a limit")                             \
    X(HEAD_TOO_LARGE, "head_too_large", 431, "Request head too large")                   \
    X(STORAGE, "storage_error", 500, "Storage failed")                                   \
    X(DAMAGED, "damaged", 500, "Stored data is damaged")                                 \
    X(NEWER_FORMAT, "newer_format", 500, "Stored by a newer version")                    \
    X(SYSTEM, "system_error", 500, "The system refused")                                 \
    X(NOT_IMPLEMENTED, "not_implemented", 501, "Not implemented")                        \
    X(NO_MEMORY, "out_of_memory", 503, "Out of memory")                                  \
    X(OVERLOADED, "overloaded", 503, "Overloaded")                                       \
    X(CANCELLED, "cancelled", 503, "Cancelled")                                          \
    X(DISK_FULL, "disk_full", 507, "The disk is full")

typedef enum spx_err {
    SPX_OK = 0,
#define X(name, code, status, title) SPX_ERR_##name,
    SPX_ERROR_MAP(X)
#undef X
} spx_err;

typedef struct spx_problem {
    spx_err code;           /* SPX_OK in a zeroed problem */
    char pointer[256];      /* RFC 6901 pointer into the request's body, or empty */
    char detail[512];       /* the cause and the mend, as sentences */
    const char *parameters; /* a literal list of words: the query parameters to ask for; or NULL */
} spx_problem;

const char *spx_err_code(spx_err err);
const char *spx_err_title(spx_err err);
int spx_err_status(spx_err err);

void spx_problem_set(spx_problem *problem, spx_err code, const char *format, ...) SPX_PRINTF(3);
void spx_problem_vset(spx_problem *problem, spx_err code, const char *format, va_list args)
    SPX_VPRINTF(3);

/* Fills the problem and yields its code: `return SPX_FAIL(problem, NOT_FOUND, "...")`.
 * A macro, so that static analysis sees that the result is not SPX_OK. */
#define SPX_FAIL(problem, name, ...) \
    (spx_problem_set(problem, SPX_ERR_##name, __VA_ARGS__), SPX_ERR_##name)

/* The same, for a refusal that an answer would mend. `asked` becomes the problem's parameters. */
#define SPX_ASK(problem, name, asked, ...)                                      \
    ((problem)->parameters = (problem)->code ? (problem)->parameters : (asked), \
     SPX_FAIL(problem, name, __VA_ARGS__))

static inline spx_err spx_no_memory(spx_problem *problem) {
    return SPX_FAIL(problem, NO_MEMORY, "The server ran out of memory. Retry, or ask for less.");
}

/* For EMFILE and ENFILE, which pass as clients leave, and say nothing of the file. */
static inline spx_err spx_no_files(spx_problem *problem) {
    return SPX_FAIL(problem, OVERLOADED,
                    "The server has no file descriptors left. Retry shortly, or raise its limit "
                    "on open files (ulimit -n).");
}

/* Returns from the calling function if `call` fails. */
#define SPX_TRY(call)              \
    do {                           \
        spx_err try_err_ = (call); \
        if (try_err_) {            \
            return try_err_;       \
        }                          \
    } while (0)

#endif
