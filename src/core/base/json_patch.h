/* JSON merge patches (RFC 7396). Results are canonical, as in core/base/json_copy.h. */
#ifndef SPX_BASE_JSON_PATCH_H
#define SPX_BASE_JSON_PATCH_H

#include "core/base/json_copy.h"

/* Writes `target`, which may be absent, with the patch applied. */
void spx_put_patched(spx_buffer *out, const char *key, spx_json target, spx_json patch);

/* Writes the patch that turns `from` into `to`. Neither has a member that is null. */
void spx_put_difference(spx_buffer *out, const char *key, spx_json from, spx_json to);

#endif
