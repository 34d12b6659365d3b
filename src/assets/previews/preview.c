#include "assets/previews/preview.h"

#include <stdio.h>

#include "assets/images/png.h"
#include "assets/previews/forms.h"
#include "assets/previews/ground.h"
#include "assets/previews/ground_tint.h"
#include "assets/previews/ground_view.h"
#include "assets/previews/legend.h"
#include "assets/previews/overdraw.h"
#include "core/ecology/bin_survey.h"

enum { DEFAULT_SIDE = 1024, LEAST_RECT_M = 1 };

/* A panel is about this much ground: enough that its margins cost little, and little enough that
 * other work never waits long for a thread. */
enum { PANEL_M = 320, LEAST_PANEL = 8, GREATEST_PANEL = 256 };

/* A picture that is given no `set` and no `width` shows average cover, and grows nothing, once its
 * pixels are wider than this and its instances more than that. */
enum { AVERAGED_FROM_M = 2, AVERAGED_FROM_INSTANCES = 10000000 };

struct spx_preview {
    const spx_land *land;
    const spx_tile_store *store;
    spx_preview_def def;
    spx_picture picture;
    double step_m; /* the side of a pixel */
    int32_t panel_side;
    spx_box panels;
    double radius_m[SPX_SET_COUNT], shadow_m[SPX_SET_COUNT]; /* the greatest of any figure */
    atomic_bool *is_shown;                                   /* for each kind */
};

static spx_err choose_size(spx_preview *p, spx_problem *problem) {
    spx_rect rect = p->def.rect;
    double across_m = rect.x1 - rect.x0, down_m = rect.z1 - rect.z0;
    if (across_m < LEAST_RECT_M || down_m < LEAST_RECT_M) {
        return SPX_FAIL(problem, INVALID_PARAMETER,
                        "The rect is %g by %g m. Give a 'rect' of at least %d m each way.",
                        across_m, down_m, LEAST_RECT_M);
    }
    double shape = down_m / across_m;
    double side = SPX_MIN(DEFAULT_SIDE, SPX_LIMIT(PREVIEW_SIDE));
    double width = p->def.width ? p->def.width : SPX_MAX(floor(side / SPX_MAX(shape, 1)), 1);
    double height = SPX_MAX(floor(width * shape + 0.5), 1);
    if (width > SPX_LIMIT(PREVIEW_SIDE) || height > SPX_LIMIT(PREVIEW_SIDE)) {
        double fits = floor(SPX_LIMIT(PREVIEW_SIDE) / SPX_MAX(shape, 1));
        spx_hint mend = {"Give a 'rect' that is nearer to a square."};
        if (fits >= 1) {
            snprintf(mend.text, sizeof mend.text, "Give a 'width' of at most %.0f.", fits);
        }
        return SPX_FAIL(problem, LIMIT_EXCEEDED,
                        "The map would be %.0f by %.0f pixels (the limit preview_side is %d). %s",
                        width, height, SPX_LIMIT(PREVIEW_SIDE), mend.text);
    }
    p->picture = (spx_picture){NULL, (int32_t)width, (int32_t)height};
    p->step_m = across_m / width;
    p->panel_side = (int32_t)spx_clamp(PANEL_M / p->step_m, LEAST_PANEL, GREATEST_PANEL);
    p->panels = spx_rect_squares((spx_rect){0, 0, width, height}, p->panel_side);
    return SPX_OK;
}

static void measure_figures(spx_preview *p) {
    const spx_plan *plan = p->land->plan;
    for (size_t i = 0; i < plan->kind_count; i++) {
        const spx_kind *kind = &plan->kinds[i];
        spx_set set = spx_stratum_set(kind->species->stratum);
        double scale =
            (double)SPX_MAX(kind->scale_max, p->land->objects->greatest_scale) / SPX_SCALE_ONE;
        double radius_m = spx_figure_radius_m(kind->species, scale);
        double shadow_m = spx_figure_shadow_m(kind->species, scale);
        p->radius_m[set] = SPX_MAX(p->radius_m[set], radius_m);
        p->shadow_m[set] = SPX_MAX(p->shadow_m[set], shadow_m);
    }
}

/* Where the instances are rooted that may show in a rect. A speck reaches half a pixel, and a disc
 * whose edge is soft no more than its own radius. */
static spx_rect roots_of(const spx_preview *p, spx_rect rect, spx_set set) {
    rect = spx_rect_grow(rect, p->radius_m[set] + p->step_m / 2);
    return (spx_rect){rect.x0 - p->shadow_m[set], rect.z0 - p->shadow_m[set], rect.x1, rect.z1};
}

/* Grass grows among plants, so those are counted whether or not they are drawn. */
static spx_err count_instances(const spx_preview *p, spx_rect rect, spx_sets sets, double *out,
                               spx_problem *problem) {
    spx_survey_def def = {.bins = spx_land_bins_of(p->land, roots_of(p, rect, SPX_SET_PLANTS)),
                          .sets = sets | SPX_PLANTS_BIT,
                          .by_block = true,
                          .max_bin_ranges = SIZE_MAX};
    spx_survey survey;
    spx_err err = spx_survey_land(p->land, &def, &survey, problem);
    spx_free(survey.ranges.items);
    *out = survey.instances;
    return err;
}

/* Shrinks the rect towards its middle until it fits, to say which would. */
static spx_err refuse(const spx_preview *p, double instances, spx_problem *problem) {
    spx_rect rect = spx_rect_clip(p->def.rect, p->land->rect);
    for (double left = instances;
         left > SPX_LIMIT(PREVIEW_INSTANCES) && rect.x1 - rect.x0 + rect.z1 - rect.z0 > 16;) {
        double cut = (1 - 0.9 * sqrt(SPX_LIMIT(PREVIEW_INSTANCES) / left)) / 2;
        double dx = floor((rect.x1 - rect.x0) * cut), dz = floor((rect.z1 - rect.z0) * cut);
        if (dx + dz == 0) {
            break;
        }
        rect = (spx_rect){rect.x0 + dx, rect.z0 + dz, rect.x1 - dx, rect.z1 - dz};
        SPX_TRY(count_instances(p, rect, p->def.sets, &left, problem));
    }
    return SPX_FAIL(problem, LIMIT_EXCEEDED,
                    "The picture would grow about %.0f instances (the limit preview_instances is "
                    "%d). Ask for less, such as rect=%.9g,%.9g,%.9g,%.9g, or for view=density, "
                    "which grows nothing.",
                    instances, SPX_LIMIT(PREVIEW_INSTANCES), rect.x0, rect.z0, rect.x1, rect.z1);
}

static bool is_grown(const spx_preview *p) {
    return p->def.view == SPX_PREVIEW_GROUND ? spx_ground_view_is_grown(p->step_m)
                                             : p->def.view != SPX_PREVIEW_DENSITY;
}

static spx_err choose_sets(spx_preview *p, spx_problem *problem) {
    spx_preview_def *def = &p->def;
    bool may_drop_grass = def->view == SPX_PREVIEW_PLANTS && def->sets == 0;
    def->sets = may_drop_grass ? SPX_ALL_SETS : def->view == SPX_PREVIEW_PLANTS ? def->sets : 0;
    double instances = 0;
    if (is_grown(p)) {
        def->sets |= def->view == SPX_PREVIEW_GROUND ? SPX_GRASS_BIT : 0;
        SPX_TRY(count_instances(p, def->rect, def->sets, &instances, problem));
    }
    if (may_drop_grass && !def->width && p->step_m > AVERAGED_FROM_M &&
        instances > AVERAGED_FROM_INSTANCES) {
        def->sets = 0;
        return SPX_OK;
    }
    if (instances > SPX_LIMIT(PREVIEW_INSTANCES) && may_drop_grass) {
        def->sets = SPX_PLANTS_BIT;
        SPX_TRY(count_instances(p, def->rect, def->sets, &instances, problem));
    }
    return instances > SPX_LIMIT(PREVIEW_INSTANCES) ? refuse(p, instances, problem) : SPX_OK;
}

static spx_err check_overdraw(const spx_preview *p, spx_problem *problem) {
    double depth = 0;
    for (spx_set set = 0; set < SPX_SET_COUNT; set++) {
        if (p->def.sets >> set & 1) {
            depth += spx_crown_depth(p->land, set, p->def.rect, roots_of(p, p->def.rect, set));
        }
    }
    double marks = depth * p->picture.width * p->picture.height;
    if (marks > SPX_LIMIT(PREVIEW_OVERDRAW)) {
        return SPX_FAIL(problem, LIMIT_EXCEEDED,
                        "Crowns lie about %.0f deep here, which is %.0f pixels to draw (the limit "
                        "preview_overdraw is %d). Give a 'width' of at most %.0f.",
                        depth, marks, SPX_LIMIT(PREVIEW_OVERDRAW),
                        floor(0.95 * p->picture.width * sqrt(SPX_LIMIT(PREVIEW_OVERDRAW) / marks)));
    }
    return SPX_OK;
}

static spx_err prepare(spx_preview *p, spx_problem *problem) {
    SPX_TRY(choose_size(p, problem));
    measure_figures(p);
    SPX_TRY(choose_sets(p, problem));
    if (p->def.view == SPX_PREVIEW_PLANTS) {
        SPX_TRY(check_overdraw(p, problem));
    }
    p->picture.rgb = spx_alloc((size_t)p->picture.width * (size_t)p->picture.height, 3);
    p->is_shown = spx_alloc(p->land->plan->kind_count, sizeof *p->is_shown);
    return p->picture.rgb && p->is_shown ? SPX_OK : spx_no_memory(problem);
}

spx_err spx_preview_new(const spx_land *land, const spx_tile_store *store,
                        const spx_preview_def *def, spx_preview **out, spx_problem *problem) {
    *out = NULL;
    spx_preview *preview = spx_alloc(1, sizeof *preview);
    if (!preview) {
        return spx_no_memory(problem);
    }
    *preview = (spx_preview){.land = land, .store = store, .def = *def};
    spx_err err = prepare(preview, problem);
    if (err) {
        spx_preview_free(preview);
        return err;
    }
    *out = preview;
    return SPX_OK;
}

void spx_preview_free(spx_preview *preview) {
    if (preview) {
        spx_free(preview->picture.rgb);
        spx_free(preview->is_shown);
        spx_free(preview);
    }
}

size_t spx_preview_panel_count(const spx_preview *preview) {
    return spx_box_area(preview->panels);
}

typedef struct panel {
    spx_preview *preview;
    spx_frame frame;
    spx_canvas canvas;            /* for the view `plants` */
    spx_ground_tint *ground_tint; /* for its average cover */
    float *values;
    spx_color *colors;
    const atomic_bool *is_cancelled;
    spx_problem *problem;
} panel;

static spx_err check_wanted(const panel *part) {
    if (part->is_cancelled && atomic_load_explicit(part->is_cancelled, memory_order_relaxed)) {
        return SPX_FAIL(part->problem, CANCELLED, "The picture is no longer wanted.");
    }
    return SPX_OK;
}

static spx_err draw_instances(void *user, const spx_instance *instances, size_t count) {
    panel *part = user;
    const spx_preview *p = part->preview;
    double per_m = 1 / p->step_m;
    for (size_t i = 0; i < count; i++) {
        SPX_TRY(check_wanted(part));
        const spx_instance *in = &instances[i];
        const spx_kind *kind = &p->land->plan->kinds[in->kind];
        spx_point at = spx_lattice_point(in->x, in->z);
        spx_figure figure = {
            .species = kind->species,
            .x = (float)((at.x - p->def.rect.x0) * per_m),
            .z = (float)((at.z - p->def.rect.z0) * per_m),
            .pixels_per_m = (float)per_m,
            .scale = (float)in->scale / SPX_SCALE_ONE,
            .yaw_turns = (float)in->yaw / (UINT16_MAX + 1),
            .vigour = (float)in->vigour / UINT8_MAX,
            .bits = spx_hash_mix(spx_instance_bits(kind, in->x, in->z)),
        };
        spx_figure_draw(&part->canvas, &figure);
        if (!atomic_load_explicit(&p->is_shown[in->kind], memory_order_relaxed) &&
            spx_rect_touches(p->def.rect,
                             spx_rect_around(at, kind->species->crown_m * figure.scale))) {
            atomic_store(&p->is_shown[in->kind], true);
        }
    }
    return check_wanted(part);
}

/* Leaves the view's field, or for plants the soil, in the panel's values. */
static spx_err sample(panel *part) {
    const spx_preview *p = part->preview;
    if (p->def.view == SPX_PREVIEW_DENSITY) {
        return spx_sample_density(p->land, p->store, p->def.layer, &part->frame, part->values,
                                  part->problem);
    }
    spx_sample_def def = {
        .frame = part->frame, .sets = p->def.sets, .visit = draw_instances, .user = part};
    *(p->def.view == SPX_PREVIEW_ROOTS ? &def.roots : &def.soil) = part->values;
    for (int set = 0; set < SPX_SET_COUNT; set++) {
        def.rects[set] = roots_of(p, spx_frame_rect(&part->frame), (spx_set)set);
    }
    return spx_sample_growth(p->land, p->store, &def, part->problem);
}

static spx_err color_pixels(panel *part) {
    const spx_preview *p = part->preview;
    spx_box box = part->frame.squares;
    bool has_plants = p->def.view == SPX_PREVIEW_PLANTS;
    if (has_plants) {
        SPX_TRY(spx_ground_color(p->land, p->store, &part->frame, part->values, part->colors,
                                 part->problem));
        spx_ground_mottle(&part->frame, part->colors);
    }
    for (int32_t z = box.z0; z < box.z1; z++) {
        for (int32_t x = box.x0; x < box.x1; x++) {
            size_t i = spx_box_index(box, x, z);
            part->colors[i] = has_plants ? spx_canvas_resolve(&part->canvas, x, z, part->colors[i])
                                         : spx_legend_ramp(p->def.view, part->values[i]);
        }
    }
    return SPX_OK;
}

static void store_pixels(const panel *part) {
    const spx_preview *p = part->preview;
    spx_box box = part->frame.squares;
    for (int32_t z = box.z0; z < box.z1; z++) {
        for (int32_t x = box.x0; x < box.x1; x++) {
            bool is_within = p->def.view == SPX_PREVIEW_GROUND ||
                             spx_rect_has(p->land->rect, spx_pixel_middle(&part->frame, x, z));
            spx_color color = part->colors[spx_box_index(box, x, z)];
            spx_picture_blend(&p->picture, x, z,
                              is_within ? color : spx_color_of(SPX_NO_GROUND_COLOR), 1);
        }
    }
}

static spx_err draw_averages(panel *part) {
    const spx_preview *p = part->preview;
    const spx_plan *plan = p->land->plan;
    SPX_TRY(spx_ground_tint_estimate(part->ground_tint, p->land, p->store, &part->frame, 1,
                                     part->problem));
    SPX_TRY(spx_ground_color(p->land, p->store, &part->frame, part->values, part->colors,
                             part->problem));
    spx_ground_mottle(&part->frame, part->colors);
    for (size_t i = 0; i < spx_box_area(part->frame.squares); i++) {
        part->colors[i] = spx_ground_tint_over(part->ground_tint[i], part->colors[i]);
    }
    spx_box cells = spx_rect_squares(spx_frame_rect(&part->frame), p->land->cell_m);
    for (size_t i = 0; i < plan->kind_count; i++) {
        if (spx_land_is_painted(p->land, plan->kinds[i].layer, cells)) {
            atomic_store(&p->is_shown[i], true);
        }
    }
    return spx_ground_shade(p->land, p->store, &part->frame, 1, part->colors, part->problem);
}

static spx_err draw_lit(panel *part) {
    const spx_preview *p = part->preview;
    if (p->def.view == SPX_PREVIEW_PLANTS && !p->def.sets) {
        return draw_averages(part);
    }
    SPX_TRY(sample(part));
    SPX_TRY(color_pixels(part));
    /* Only a hint of relief where colours are to be read against a ramp. */
    float sun = p->def.view == SPX_PREVIEW_PLANTS ? 1 : 0.3f;
    return spx_ground_shade(p->land, p->store, &part->frame, sun, part->colors, part->problem);
}

static spx_err draw_panel(panel *part) {
    const spx_preview *p = part->preview;
    SPX_TRY(check_wanted(part));
    SPX_TRY(p->def.view == SPX_PREVIEW_GROUND
                ? spx_ground_view_draw(p->land, p->store, &part->frame, part->is_cancelled,
                                       part->colors, part->problem)
                : draw_lit(part));
    if (p->def.has_legend) {
        SPX_TRY(spx_ground_outline(p->land, &part->frame, part->colors, part->problem));
    }
    store_pixels(part);
    return SPX_OK;
}

spx_err spx_preview_draw(spx_preview *preview, size_t index, const atomic_bool *is_cancelled,
                         spx_problem *problem) {
    int32_t side = preview->panel_side, across = preview->panels.x1;
    int32_t x = (int32_t)index % across * side, z = (int32_t)index / across * side;
    spx_box box = {x, z, SPX_MIN(x + side, preview->picture.width),
                   SPX_MIN(z + side, preview->picture.height)};
    panel part = {
        .preview = preview,
        .frame = {{preview->def.rect.x0, preview->def.rect.z0}, preview->step_m, box},
        .values = spx_alloc(spx_box_area(box), sizeof(float)),
        .colors = spx_alloc(spx_box_area(box), sizeof(spx_color)),
        .ground_tint = spx_alloc(spx_box_area(box), sizeof(spx_ground_tint)),
        .is_cancelled = is_cancelled,
        .problem = problem,
    };
    bool is_ready = part.values && part.colors && part.ground_tint &&
                    (preview->def.view != SPX_PREVIEW_PLANTS || spx_canvas_open(&part.canvas, box));
    spx_err err = is_ready ? draw_panel(&part) : spx_no_memory(problem);
    spx_canvas_close(&part.canvas);
    spx_free(part.values);
    spx_free(part.colors);
    spx_free(part.ground_tint);
    return err;
}

spx_err spx_preview_finish(spx_preview *preview, spx_buffer *out, spx_problem *problem) {
    spx_picture *picture = &preview->picture;
    spx_legend legend = {preview->land->plan, &preview->def, preview->is_shown};
    if (preview->def.has_legend && !spx_legend_add(&legend, picture)) {
        return spx_no_memory(problem);
    }
    return spx_png_encode_rgb(picture->rgb, (uint32_t)picture->width, (uint32_t)picture->height,
                              out, problem);
}
