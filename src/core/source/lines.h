/* The first pass over a source file: its lines, each with its kind and name, sorted so that they
 * can be looked up. Their values are parsed later, one at a time. */
#ifndef SPX_SOURCE_LINES_H
#define SPX_SOURCE_LINES_H

#include "core/base/arena.h"
#include "core/source/source.h"

#define SPX_SOURCE_MARK "spinifex_source"

/* There is a kind of line for each kind of fact, with the same word and number, and six more. */
#define SPX_LINE_WORD_OF_FACT(constant, word, type) word " "
#define SPX_LINE_KINDS \
    SPX_FACT_KIND_MAP(SPX_LINE_WORD_OF_FACT) "wind species models terrain density weight"
typedef enum spx_line_kind {
#define X(constant, word, type) SPX_LINE_##constant = SPX_FACT_##constant,
    SPX_FACT_KIND_MAP(X)
#undef X
        SPX_LINE_WIND = SPX_FACT_KIND_COUNT,
    SPX_LINE_SPECIES,
    SPX_LINE_MODELS,
    SPX_LINE_TERRAIN,
    SPX_LINE_DENSITY,
    SPX_LINE_WEIGHT,
    SPX_LINE_KIND_COUNT,
} spx_line_kind;

static inline spx_line_kind spx_line_kind_of_fact(spx_fact_kind kind) {
    return (spx_line_kind)kind;
}

/* NULL for a line that holds no fact. */
static inline const spx_fact_type *spx_line_fact_type(spx_line_kind kind) {
    return (int)kind < SPX_FACT_KIND_COUNT ? spx_fact_type_of((spx_fact_kind)kind) : NULL;
}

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

    const spx_scene *scene; /* resolved; the cells of its tiles are only in the lines */
    spx_buffer wind;
    spx_work_budget *budget;
};

static inline bool spx_line_is_tile(spx_line_kind kind) {
    return kind == SPX_LINE_TERRAIN || kind == SPX_LINE_DENSITY || kind == SPX_LINE_WEIGHT;
}

/* Fills a new source's `lines`, `end_number` and `names`, within its `budget`. */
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
