/* A small stroke font of printable ASCII, for the legends of previews. */
#ifndef SPX_PREVIEWS_FONT_H
#define SPX_PREVIEWS_FONT_H

#include <stdbool.h>

#include "assets/previews/color.h"

typedef struct spx_text_style {
    int32_t unit; /* pixels; capitals stand 10 units tall */
    uint32_t color;
    bool is_italic;
} spx_text_style;

/* Whether it has every character of the text. Any other is drawn as '?'. */
bool spx_font_has(const char *text);

int32_t spx_font_width(spx_text_style style, const char *text);

/* From `x` along the row `baseline`. Returns where the next text would start. */
int32_t spx_font_draw(const spx_picture *picture, spx_text_style style, int32_t x, int32_t baseline,
                      const char *text);

#endif
