/* The files that the build puts in the program, so that it runs from anywhere. */
#ifndef SPX_DAEMON_EMBEDDED_H
#define SPX_DAEMON_EMBEDDED_H

#include "server/service/biome_library.h"

extern const spx_embedded spx_shipped_biomes[];
extern const spx_embedded spx_openapi[];
extern const spx_embedded spx_biome_schema[];
extern const spx_embedded spx_web_files[];

#endif
