/* Colours as previews mix them: in sRGB, as an image viewer does when it shrinks a picture. */
#ifndef SPX_PREVIEWS_COLOR_H
#define SPX_PREVIEWS_COLOR_H

#include "core/base/exact.h"

/* Each from 0 to 255, and perhaps beyond until it is stored. */
typedef struct spx_color {
    float r, g, b;
} spx_color;

static inline spx_color spx_color_of(uint32_t rgb) {
    return (spx_color){(float)(rgb >> 16 & 255), (float)(rgb >> 8 & 255), (float)(rgb & 255)};
}

static inline uint32_t spx_color_byte(float channel) {
    return (uint32_t)(int32_t)(channel < 0 ? 0 : SPX_MIN(channel, 255.0f) + 0.5f);
}

static inline uint32_t spx_color_pack(spx_color c) {
    return spx_color_byte(c.r) << 16 | spx_color_byte(c.g) << 8 | spx_color_byte(c.b);
}

static inline spx_color spx_color_mix(spx_color a, spx_color b, float share) {
    return (spx_color){a.r + (b.r - a.r) * share, a.g + (b.g - a.g) * share,
                       a.b + (b.b - a.b) * share};
}

/* Brighter by the share `light`, or darker below 0. The sun is warm and the shade is cool. */
static inline spx_color spx_color_lit(spx_color c, float light) {
    light = SPX_MAX(light, -0.72f);
    return (spx_color){c.r * (1 + 1.06f * light), c.g * (1 + light), c.b * (1 + 0.84f * light)};
}

/* Three bytes a pixel, in rows from the top. */
typedef struct spx_picture {
    uint8_t *rgb;
    int32_t width, height;
} spx_picture;

/* Lays a colour over a pixel, if the picture has that pixel. */
static inline void spx_picture_blend(const spx_picture *picture, int32_t x, int32_t y,
                                     spx_color color, float alpha) {
    if (x >= 0 && x < picture->width && y >= 0 && y < picture->height) {
        uint8_t *at = picture->rgb + 3 * ((size_t)y * (size_t)picture->width + (size_t)x);
        spx_color mixed = spx_color_mix((spx_color){at[0], at[1], at[2]}, color, alpha);
        at[0] = (uint8_t)spx_color_byte(mixed.r);
        at[1] = (uint8_t)spx_color_byte(mixed.g);
        at[2] = (uint8_t)spx_color_byte(mixed.b);
    }
}

#endif
