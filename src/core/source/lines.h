/* The lines of a source file: found, named and sorted, with their values still unread. */
#ifndef SPX_SOURCE_LINES_H
#define SPX_SOURCE_LINES_H

#include "core/base/arena.h"
#include "core/source/source.h"

#define SPX_SOURCE_MARK "spinifex_source"

/* Each kind refers only to those before it, except that a biome takes in its species. */
#define SPX_LINE_KINDS \
    "setting wind layer biome species models sheet terrain density weight object removal"
typedef enum spx_line_kind {
    SPX_LINE_SETTING,
    SPX_LINE_WIND,
    SPX_LINE_LAYER,
    SPX_LINE_BIOME,
    SPX_LINE_SPECIES,
    SPX_LINE_MODELS,
    SPX_LINE_HEIGHTMAP,
    SPX_LINE_TERRAIN,
    SPX_LINE_DENSITY,
    SPX_LINE_WEIGHT,
    SPX_LINE_OBJECT,
    SPX_LINE_REMOVAL,
} spx_line_kind;

typedef struct spx_line {
    spx_line_kind kind;
    const char *name;
    int32_t x, z; /* of a tile */
    uint32_t number, size;
    const char *text;
    bool is_listed; /* a species that its biome has taken in */
} spx_line;

struct spx_source {
    SPX_ARRAY(spx_line) lines; /* by kind, name, z and x; no two alike, and no anchors */
    uint32_t end_number;
    spx_arena names;

    const spx_scene *scene; /* settled; the cells of its tiles are only in the lines */
    spx_buffer wind;
    spx_work_budget *budget;
};

static inline bool spx_line_is_tile(spx_line_kind kind) {
    return kind >= SPX_LINE_TERRAIN && kind <= SPX_LINE_WEIGHT;
}

/* Fills the first three fields of a source that has only its work budget. */
spx_err spx_lines_scan(spx_source *source, const char *text, size_t size, spx_problem *problem);

/* NULL if there is none. Only a tile has an x and z other than 0. */
spx_line *spx_lines_find(const spx_source *source, spx_line_kind kind, const char *name, int32_t x,
                         int32_t z);

/* The line's `value`, as a document of its own. Free `out_root` whether or not it is present. */
spx_json spx_line_value(const spx_line *line, spx_json *out_root, spx_problem *problem);

/* Of a tile. */
spx_map_name spx_line_map(const spx_line *line);

/* Puts a line's number, and the pointer, at the start of the detail of a problem with the file.
 * The first number stands. Returns the problem's code. */
spx_err spx_line_blame(uint32_t number, spx_problem *problem);

#endif
