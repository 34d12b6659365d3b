/* Hashes that are remembered from one run to the next, for this user and this server.
 * Each is a small file under $XDG_STATE_HOME/spinifex or ~/.local/state/spinifex, so runs in
 * parallel lose none. A file that cannot be read or written is no failure, and nothing is said. */
#ifndef SPX_CLI_STATE_H
#define SPX_CLI_STATE_H

#include "core/base/hash.h"

/* Its text is empty if there is none. */
spx_hex cli_state_get(const char *key);

/* An empty hash forgets the key. */
void cli_state_set(const char *key, const char *hash);

#endif
