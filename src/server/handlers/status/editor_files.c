/* The editor's page and its files. They hold no secret, so they need no token. */
#include <string.h>

#include "core/base/hash.h"
#include "server/handlers/status/handlers.h"

/* The page may load only its own files, talk only to its own server, and never parse text as
 * markup. A model's textures are read from blobs, and the renderer compiles spinifex.wasm. */
#define POLICY                                                                              \
    "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; "          \
    "img-src 'self' blob:; connect-src 'self' blob:; base-uri 'none'; form-action 'none'; " \
    "frame-ancestors 'none'; require-trusted-types-for 'script'"

static const struct {
    const char *ending, *type;
} types[] = {
    {".html", "text/html; charset=utf-8"}, {".js", "text/javascript; charset=utf-8"},
    {".css", "text/css; charset=utf-8"},   {".svg", "image/svg+xml"},
    {".wasm", "application/wasm"},
};

static const char *type_of(const char *name) {
    const char *ending = strrchr(name, '.');
    for (size_t i = 0; ending && i < SPX_COUNT(types); i++) {
        if (strcmp(ending, types[i].ending) == 0) {
            return types[i].type;
        }
    }
    return "application/octet-stream";
}

static spx_err send_file(spx_call *call, const char *name) {
    const spx_embedded *file = call->def->web_files;
    if (!file->name) {
        return SPX_FAIL(&call->problem, NOT_FOUND,
                        "This server was built without the web editor. Build it with "
                        "-Dweb=enabled, or use the routes that GET /v1/openapi.json lists.");
    }
    while (file->name && strcmp(file->name, name) != 0) {
        file++;
    }
    if (!file->name) {
        return SPX_FAIL(&call->problem, NOT_FOUND,
                        "The editor has no file '%.80s'. Its page is at /.", name);
    }
    SPX_CALL_HEADER(call, "Cache-Control: no-cache");
    SPX_CALL_HEADER(call, "Content-Security-Policy: " POLICY);
    if (!spx_call_tag(call, spx_hash_bytes(file->data, file->size))) {
        call->content_type = type_of(name);
        spx_buffer_add(&call->out, file->data, file->size);
    }
    return SPX_OK;
}

spx_err spx_get_editor(spx_call *call) {
    return send_file(call, "index.html");
}

spx_err spx_get_editor_file(spx_call *call) {
    return send_file(call, spx_call_param(call, "file"));
}
