#include "core/ecology/sample_grid.h"

#include "core/ecology/emit_instances.h"

enum {
    PROBES_A_SQUARE = 4,                                    /* along each axis */
    BLOCK_CELLS = 192 * SPX_LATTICE >> SPX_ROOT_FIELD_BITS, /* the longest side of one plot */
    STRIP = 16 * SPX_LATTICE, /* instances are emitted in strips this deep */
};

/* Part of a grid of even cells, whose cell (0, 0) has its low corner at the world's origin. */
typedef struct source {
    double cell_m;
    spx_box cells;         /* those to add */
    spx_box held;          /* those that the array holds */
    const uint8_t *bytes;  /* roots or soil, so a spx_root_cell apart */
    const uint16_t *words; /* in place of `bytes` */
} source;

/* Along one axis, the stretch that a square takes its mean over, in cells. It is never narrower
 * than one cell, at which width the mean is a linear interpolation. */
typedef struct window {
    double low, high;
    int32_t first, end; /* the cells under it, among those to add */
} window;

static window window_at(double middle_m, double step_m, double cell_m, int32_t first, int32_t end) {
    double middle = middle_m / cell_m, half = SPX_MAX(step_m / cell_m, 1) / 2;
    return (window){middle - half, middle + half, SPX_MAX(spx_floor(middle - half), first),
                    SPX_MIN(spx_ceil(middle + half), end)};
}

static inline double share_of(window over, int32_t cell) {
    return SPX_MIN(over.high, cell + 1) - SPX_MAX(over.low, cell);
}

static double mean_over(const source *from, window across, window down) {
    double sum = 0;
    for (int32_t j = down.first; j < down.end; j++) {
        double row = 0;
        for (int32_t i = across.first; i < across.end; i++) {
            size_t at = spx_box_index(from->held, i, j);
            row += share_of(across, i) *
                   (from->words ? from->words[at] : from->bytes[at * sizeof(spx_root_cell)]);
        }
        sum += row * share_of(down, j);
    }
    double full = from->words ? SPX_FULL : SPX_ROOT_FIELD_FULL;
    return sum / (full * (across.high - across.low) * (down.high - down.low));
}

static void add_means(const source *from, const spx_frame *frame, float *out) {
    spx_box squares = frame->squares;
    for (int32_t z = squares.z0; z < squares.z1; z++) {
        window down = window_at(frame->origin.z + (z + 0.5) * frame->step_m, frame->step_m,
                                from->cell_m, from->cells.z0, from->cells.z1);
        for (int32_t x = squares.x0; x < squares.x1 && down.first < down.end; x++) {
            window across = window_at(frame->origin.x + (x + 0.5) * frame->step_m, frame->step_m,
                                      from->cell_m, from->cells.x0, from->cells.x1);
            out[spx_box_index(squares, x, z)] += (float)mean_over(from, across, down);
        }
    }
}

/* The cells that any of the frame's windows lie over. */
static spx_box cells_under(const spx_frame *frame, double cell_m) {
    return spx_rect_squares(spx_rect_grow(spx_frame_rect(frame), cell_m / 2), cell_m);
}

static int32_t *list_probes(int32_t first, int32_t end, int32_t stride, spx_arena *arena) {
    int32_t *cells = spx_arena_alloc(arena, (size_t)(end - first), sizeof *cells);
    for (int32_t i = first; i < end && cells; i++) {
        cells[i - first] = i * stride + stride / 2;
    }
    return cells;
}

spx_err spx_sample_density(const spx_land *land, const spx_tile_store *store, int layer,
                           const spx_frame *frame, float *out, spx_problem *problem) {
    memset(out, 0, spx_box_area(frame->squares) * sizeof *out);
    if (!spx_land_is_painted(land, layer, cells_under(frame, land->cell_m))) {
        return SPX_OK;
    }
    int32_t stride = spx_ceil(frame->step_m / land->cell_m / PROBES_A_SQUARE);
    spx_box cells = cells_under(frame, land->cell_m * stride);
    spx_arena arena = {0};
    spx_probe probe = {list_probes(cells.x0, cells.x1, stride, &arena),
                       list_probes(cells.z0, cells.z1, stride, &arena),
                       (size_t)(cells.x1 - cells.x0), (size_t)(cells.z1 - cells.z0)};
    uint16_t *words = spx_arena_alloc(&arena, spx_box_area(cells), sizeof *words);
    spx_err err = probe.columns && probe.rows && words
                      ? spx_land_read_density(land, store, layer, &probe, words, problem)
                      : spx_no_memory(problem);
    if (!err) {
        add_means(&(source){land->cell_m * stride, cells, cells, .words = words}, frame, out);
    }
    spx_arena_free(&arena);
    return err;
}

typedef struct growth {
    const spx_land *land;
    const spx_tile_store *store;
    const spx_sample_def *def;
    spx_instances instances;
    spx_problem *problem;
} growth;

static bool stop_at_first(void *user, const spx_object *object) {
    (void)user;
    (void)object;
    return false;
}

/* Roots and debris cross the edge of the paint, so this looks as far as they may have come. */
static bool is_barren(const spx_land *land, spx_rect rect) {
    rect = spx_rect_grow(rect, spx_land_reach_m(land));
    for (size_t i = 0; i < land->plan->layer_count; i++) {
        if (spx_land_is_painted(land, (int)i, spx_rect_squares(rect, land->cell_m))) {
            return false;
        }
    }
    return spx_land_visit_objects(land, rect, stop_at_first, NULL);
}

static spx_err visit_set(growth *g, spx_plot *plot, spx_set set) {
    if (!(g->def->sets >> set & 1)) {
        return SPX_OK;
    }
    spx_rect rect = spx_rect_clip(g->def->rects[set], g->land->rect);
    spx_box box = spx_box_clip(plot->box, spx_rect_lattice(rect));
    for (; !spx_box_is_empty(box); box.z0 += STRIP) {
        spx_box strip = {box.x0, box.z0, box.x1, SPX_MIN(box.z0 + STRIP, box.z1)};
        g->instances.count = 0;
        SPX_TRY(spx_emit_instances(plot, set, strip, &g->instances));
        SPX_TRY(g->def->visit(g->def->user, g->instances.items, g->instances.count));
    }
    return SPX_OK;
}

static void add_root_field(const spx_plot *plot, spx_box cells, size_t offset,
                           const spx_frame *frame, float *out) {
    if (out) {
        const uint8_t *field = (const uint8_t *)plot->root_field.ground + offset;
        add_means(&(source){SPX_ROOT_CELL_M, cells, plot->root_field.cells, .bytes = field}, frame,
                  out);
    }
}

static spx_err read_plot(growth *g, spx_plot *plot, spx_box cells) {
    const spx_sample_def *def = g->def;
    SPX_TRY(def->visit(def->user, NULL, 0));
    for (int stratum = 0; stratum < SPX_STRATUM_GRASS; stratum++) {
        SPX_TRY(spx_plot_grow(plot, (spx_stratum)stratum));
    }
    add_root_field(plot, cells, offsetof(spx_root_cell, roots), &def->frame, def->roots);
    add_root_field(plot, cells, offsetof(spx_root_cell, soil), &def->frame, def->soil);
    if (def->sets & SPX_GRASS_BIT) {
        SPX_TRY(spx_plot_grow(plot, SPX_STRATUM_GRASS));
    }
    SPX_TRY(visit_set(g, plot, SPX_SET_PLANTS));
    return visit_set(g, plot, SPX_SET_GRASS);
}

/* `cells` are the root field's. The halos are those of grass, which reads the finished field. */
static spx_err grow_block(growth *g, spx_box cells) {
    spx_box box = spx_rect_lattice(spx_box_rect(cells, SPX_ROOT_CELL_M));
    spx_plot plot;
    spx_err err = spx_plot_open(&plot, g->land, g->store, box, SPX_STRATUM_GRASS, g->problem);
    err = err ? err : read_plot(g, &plot, cells);
    spx_err closing = spx_plot_close(&plot);
    return err ? err : closing;
}

static spx_err descend(growth *g, spx_box cells) {
    if (spx_box_is_empty(cells) || is_barren(g->land, spx_box_rect(cells, SPX_ROOT_CELL_M))) {
        return SPX_OK;
    }
    int32_t width = cells.x1 - cells.x0, depth = cells.z1 - cells.z0;
    if (SPX_MAX(width, depth) <= BLOCK_CELLS) {
        return grow_block(g, cells);
    }
    spx_box first = cells, second = cells;
    if (width > depth) {
        first.x1 = second.x0 = cells.x0 + width / 2;
    } else {
        first.z1 = second.z0 = cells.z0 + depth / 2;
    }
    SPX_TRY(descend(g, first));
    return descend(g, second);
}

spx_err spx_sample_growth(const spx_land *land, const spx_tile_store *store,
                          const spx_sample_def *def, spx_problem *problem) {
    spx_box cells = cells_under(&def->frame, SPX_ROOT_CELL_M);
    for (int set = 0; set < SPX_SET_COUNT; set++) {
        if (def->sets >> set & 1) {
            cells = spx_box_join(cells, spx_rect_squares(def->rects[set], SPX_ROOT_CELL_M));
        }
    }
    spx_box scene = spx_box_grow(spx_rect_squares(land->rect, SPX_ROOT_CELL_M), 1);
    growth g = {land, store, def, .problem = problem};
    spx_err err = descend(&g, spx_box_clip(cells, scene));
    spx_free(g.instances.items);
    return err;
}
