/* What the wind's commands share with watch. */
#ifndef SPX_CLI_COMMANDS_WIND_H
#define SPX_CLI_COMMANDS_WIND_H

#include "command.h"

#define CLI_IN_ROOM \
    CLI_OPTION("--room", "ROOM", CLI_NAME, "?room", "The wind of this room, not the scene's own.")

/* Appends "12 m/s towards 1,0, gustiness 0.5", and gives the buffer's text. */
const char *cli_wind_in_words(const cJSON *wind, spx_buffer *out);

#endif
