/* The gust texture of proto/wind.md. The build computes it, with texture_make.c. */
#ifndef SPX_WIND_TEXTURE_H
#define SPX_WIND_TEXTURE_H

#include <stdint.h>

#include "core/base/compiler.h"

enum { SPX_GUST_SIDE = 256, SPX_GUST_CHANNELS = 3 };

/* A channel's mean and standard deviation. */
#define SPX_GUST_MEAN 127.5
#define SPX_GUST_SPREAD 36.0

/* By row, column and channel: the gusts along the wind, across it, and upwards. */
typedef uint8_t spx_gust_texture[SPX_GUST_SIDE][SPX_GUST_SIDE][SPX_GUST_CHANNELS];

extern SPX_TABLE spx_gust_texture spx_gust_texels;

/* It takes some 20 ms, and is for one thread at a time. */
void spx_gust_texture_compute(spx_gust_texture out);

#endif
