/* Terrain and density, in and out as images.
 *
 * An exported PNG carries a note of what it holds and how it lay, which gives an import its
 * defaults: "use=terrain&rect=-8,-8,8,8&min=5&max=12&flip=z". A note in any other form is ignored.
 */
#include <stdio.h>
#include <string.h>

#include "assets/images/image.h"
#include "assets/images/png.h"
#include "core/base/json_write.h"
#include "core/base/text.h"
#include "core/scene/import_images.h"
#include "core/scene/layers.h"
#include "server/calls/change.h"
#include "server/calls/query.h"
#include "server/handlers/scenes/handlers.h"

#define DEFAULT_TERRAIN_RANGE_M 100
#define LEAST_SIDE_M 0.01

typedef enum image_use { USE_UNKNOWN, USE_TERRAIN, USE_DENSITY } image_use;

static const char *const note_openings[] = {
    [USE_TERRAIN] = "use=terrain&rect=", [USE_DENSITY] = "use=density&rect="};
static const char *const flip_queries[] = {"", "&flip=x", "&flip=z", "&flip=xz"};

static const char *flip_query(const spx_raster *raster) {
    return flip_queries[raster->flip_x + 2 * raster->flip_z];
}

static bool is_too_narrow(spx_rect rect) {
    return rect.x1 - rect.x0 < LEAST_SIDE_M || rect.z1 - rect.z0 < LEAST_SIDE_M;
}

static spx_png_note write_note(image_use use, const spx_raster *raster) {
    spx_png_note note;
    snprintf(note.text, sizeof note.text, "%s%.17g,%.17g,%.17g,%.17g&min=%.17g&max=%.17g%s",
             note_openings[use], raster->rect.x0, raster->rect.z0, raster->rect.x1, raster->rect.z1,
             raster->low, raster->high, flip_query(raster));
    return note;
}

/* Moves past the prefix and the number after it. */
static bool take_number(const char **at, const char *prefix, double greatest, double *out) {
    if (strncmp(*at, prefix, strlen(prefix)) != 0) {
        return false;
    }
    const char *number = *at + strlen(prefix);
    size_t length = strcspn(number, ",&");
    *at = number + length;
    return spx_parse_number(number, length, out) && *out >= -greatest && *out <= greatest;
}

static image_use read_note(const char *at, spx_raster *out) {
    image_use use = strstr(at, note_openings[USE_TERRAIN]) ? USE_TERRAIN : USE_DENSITY;
    bool is_sound = take_number(&at, note_openings[use], SPX_MAX_COORDINATE_M, &out->rect.x0) &&
                    take_number(&at, ",", SPX_MAX_COORDINATE_M, &out->rect.z0) &&
                    take_number(&at, ",", SPX_MAX_COORDINATE_M, &out->rect.x1) &&
                    take_number(&at, ",", SPX_MAX_COORDINATE_M, &out->rect.z1) &&
                    take_number(&at, "&min=", SPX_MAX_HEIGHT_M, &out->low) &&
                    take_number(&at, "&max=", SPX_MAX_HEIGHT_M, &out->high) &&
                    !is_too_narrow(out->rect);
    for (size_t i = 0; i < SPX_COUNT(flip_queries) && is_sound; i++) {
        if (strcmp(at, flip_queries[i]) == 0) {
            out->flip_x = i & 1;
            out->flip_z = i & 2;
            return use;
        }
    }
    return USE_UNKNOWN;
}

/* How an image lies on the ground, from the query. */
typedef struct laying {
    spx_image_def image;
    spx_raster raster;
    bool has_range; /* min or max was given */
} laying;

static spx_err read_laying(spx_call *call, spx_raster defaults, laying *out) {
    enum { NO_FLIP, FLIP_X = 2, FLIP_XZ = 4 }; /* an image's y is the ground's z */
    spx_param_within(call, "width", SPX_LIMIT_IMAGE_SIDE);
    spx_param_within(call, "height", SPX_LIMIT_IMAGE_SIDE);
    spx_param_within(call, "min", SPX_LIMIT_HEIGHT_M);
    spx_param_within(call, "max", SPX_LIMIT_HEIGHT_M);
    *out = (laying){.image.budget = &call->budget};
    out->image.format =
        (spx_image_format)spx_param_choice(call, "format", SPX_IMAGE_FORMATS, SPX_IMAGE_DETECT);
    out->image.width = (uint32_t)spx_param_integer(call, "width", 1, SPX_LIMIT(IMAGE_SIDE), 0);
    out->image.height = (uint32_t)spx_param_integer(call, "height", 1, SPX_LIMIT(IMAGE_SIDE), 0);
    out->image.big_endian = spx_param_choice(call, "endian", "little big", 0);
    int flip = spx_param_choice(call, "flip", "false true x z xz y", NO_FLIP);
    bool has_flip = spx_param(call, "flip");
    out->raster.flip_x = has_flip ? flip == FLIP_X || flip == FLIP_XZ : defaults.flip_x;
    out->raster.flip_z = has_flip ? flip != NO_FLIP && flip != FLIP_X : defaults.flip_z;
    out->raster.rect = spx_param_rect(call, "rect", defaults.rect);
    out->raster.low =
        spx_param_number(call, "min", -SPX_MAX_HEIGHT_M, SPX_MAX_HEIGHT_M, defaults.low);
    out->raster.high =
        spx_param_number(call, "max", -SPX_MAX_HEIGHT_M, SPX_MAX_HEIGHT_M, defaults.high);
    out->has_range = spx_param(call, "min") || spx_param(call, "max");
    if (is_too_narrow(out->raster.rect)) {
        spx_problem_set(&call->problem, SPX_ERR_INVALID_PARAMETER,
                        "'rect' is under a centimetre across. Give it in metres.");
    }
    return call->problem.code;
}

typedef struct import {
    spx_call *call;
    const char *layer; /* NULL for terrain */
    laying laying;
    spx_image image;
    image_use use, noted_use; /* what it is imported as, and what it was exported as */
    bool is_from_elsewhere;   /* its note puts it outside the scene */
} import;

/* A note's range means nothing for the other use, and its rect nothing in a scene that it misses.
 */
static spx_raster choose_defaults(import *in, const spx_http_request *request) {
    spx_raster noted = {0}, out = {.rect = in->call->snapshot->world.scene->land.rect,
                                   .high = in->layer ? 1 : DEFAULT_TERRAIN_RANGE_M};
    spx_png_note note = spx_png_read_note(request->body, request->body_size);
    in->noted_use = read_note(note.text, &noted);
    if (in->noted_use != USE_UNKNOWN) {
        in->is_from_elsewhere = spx_rect_is_empty(spx_rect_clip(noted.rect, out.rect));
        out.rect = in->is_from_elsewhere ? out.rect : noted.rect;
        out.flip_x = noted.flip_x;
        out.flip_z = noted.flip_z;
    }
    if (in->noted_use == in->use) {
        out.low = noted.low;
        out.high = noted.high;
    }
    if (!in->layer && spx_param(in->call, "min")) { /* alone, it raises or lowers the ground */
        spx_param_within(in->call, "min", SPX_LIMIT_HEIGHT_M);
        double low_m = spx_param_number(in->call, "min", -SPX_MAX_HEIGHT_M, SPX_MAX_HEIGHT_M, 0);
        out.high = low_m + (out.high - out.low);
    }
    return out;
}

static void warn_of_note(const import *in, spx_buffer *out) {
    if (in->noted_use != USE_UNKNOWN && in->noted_use != in->use && !in->laying.has_range) {
        spx_put_string(out, NULL,
                       in->layer ? "The file was exported as a heightmap, and is now a mask."
                                 : "The file was exported as a mask, and is now the terrain.");
    }
    if (in->is_from_elsewhere && !spx_param(in->call, "rect")) {
        spx_put_string(out, NULL,
                       "The file was exported from ground outside this scene, so it was stretched "
                       "over the whole scene. Give 'rect' to lay it elsewhere.");
    }
}

static void warn_of_clamping(const import *in, spx_buffer *out) {
    float least = in->image.samples[0], greatest = least;
    for (size_t i = 0; i < (size_t)in->image.width * in->image.height; i++) {
        least = SPX_MIN(least, in->image.samples[i]);
        greatest = SPX_MAX(greatest, in->image.samples[i]);
    }
    if (least < 0 || greatest > 1) {
        char warning[160];
        snprintf(warning, sizeof warning,
                 "The file runs from %g to %g, and a density from 0 to 1. Values beyond that were "
                 "cut off.",
                 least, greatest);
        spx_put_string(out, NULL, warning);
    }
}

static void write_import_warnings(const import *in, spx_buffer *out) {
    bool is_ranged = spx_image_is_ranged(in->image.format);
    spx_put_array(out, "warnings");
    warn_of_note(in, out);
    if (!is_ranged && in->laying.has_range) {
        spx_put_string(out, NULL,
                       "This format holds its own values, so 'min' and 'max' were not used.");
    } else if (is_ranged && !in->layer && in->noted_use != USE_TERRAIN &&
               !spx_param(in->call, "max")) {
        spx_put_string(
            out, NULL,
            "No 'max' was given, so white is 100 m above black. Give 'min' and 'max' in metres.");
    }
    if (!is_ranged && in->layer) {
        warn_of_clamping(in, out);
    }
    if (!spx_rect_touches(in->laying.raster.rect, in->call->snapshot->world.scene->land.rect)) {
        spx_put_string(out, NULL, "'rect' lies outside the scene.");
    }
    spx_end_array(out);
}

static spx_err lay(void *user, spx_edit *edit, uint64_t revision) {
    const import *in = user;
    spx_raster raster = in->laying.raster;
    raster.samples = in->image.samples;
    raster.width = (int32_t)in->image.width;
    raster.height = (int32_t)in->image.height;
    raster.full = spx_image_is_ranged(in->image.format) ? UINT16_MAX : 0;
    spx_put_string(&edit->reply, "format", spx_words_at(SPX_IMAGE_FORMATS, in->image.format).text);
    spx_put_integer(&edit->reply, "width", raster.width);
    spx_put_integer(&edit->reply, "height", raster.height);
    spx_put_integer(&edit->reply, "filled", (int64_t)in->image.filled_count);
    write_import_warnings(in, &edit->reply);
    return in->layer ? spx_edit_import_density(edit, in->layer, &raster)
                     : spx_edit_import_terrain(edit, &raster, revision);
}

static spx_err import_image(spx_call *call, const char *layer) {
    const spx_http_request *request = spx_exchange_request(call->exchange);
import in = {call, .layer = layer, .use = layer ? USE_DENSITY:USE_TERRAIN };
    spx_edit_request edit_request = {
        .kind = layer ? "density" : "terrain", .edit = lay, .user = &in};
    SPX_TRY(read_laying(call, choose_defaults(&in, request), &in.laying));
    SPX_TRY(spx_change_read(call, &edit_request));
    if (spx_image_decode(request->body, request->body_size, &in.laying.image, &in.image,
                         &call->problem) == SPX_OK) {
        spx_change_submit(call, &edit_request);
        spx_free(in.image.samples);
    }
    return call->problem.code;
}

spx_err spx_set_density(spx_call *call) {
    const char *layer = spx_call_param(call, "layer");
    /* Spares the decoding. But a retry is owed its first reply, whatever has become of the layer.
     */
    if (!spx_exchange_header(call->exchange, "Idempotency-Key")) {
        spx_scene_need_layer(call->snapshot->world.scene, layer, &call->problem);
    }
    return import_image(call, layer);
}

spx_err spx_set_terrain(spx_call *call) {
    return import_image(call, NULL);
}

static spx_err flatten(void *user, spx_edit *edit, uint64_t revision) {
    (void)user, (void)revision;
    return spx_edit_delete_terrain(edit);
}

spx_err spx_delete_terrain(spx_call *call) {
    return spx_change_scene(call, "terrain", flatten);
}

typedef struct outlet {
    spx_call *call;
    laying laying;
    spx_image_place place;

    spx_terrain_reader terrain_reader; /* for terrain */
    int layer;                         /* for density */
    int32_t *columns;
    uint16_t *cells;
} outlet;

/* Fills in the size that was not given, from the samples that the map itself has across the rect.
 */
static spx_err choose_size(spx_call *call, laying *l, double across, double down) {
    spx_image_def *image = &l->image;
    double width = image->width, height = image->height;
    if (!width && !height) {
        width = across;
        height = down;
    } else if (!width || !height) {
        width = width ? width : height * across / down;
        height = height ? height : width * down / across;
    }
    if (SPX_MAX(width, height) >= SPX_LIMIT(IMAGE_SIDE) + 0.5) {
        return SPX_FAIL(
            &call->problem, LIMIT_EXCEEDED,
            "The image would be %.0f by %.0f (the limit image_side is %d). Give a smaller "
            "'rect', or a 'width'.",
            width, height, SPX_LIMIT(IMAGE_SIDE));
    }
    image->width = (uint32_t)SPX_MAX(spx_round(width), 1);
    image->height = (uint32_t)SPX_MAX(spx_round(height), 1);
    image->format = image->format == SPX_IMAGE_DETECT ? SPX_IMAGE_PNG : image->format;
    if (spx_image_is_ranged(image->format) && l->raster.low == l->raster.high) {
        return SPX_FAIL(&call->problem, INVALID_PARAMETER,
                        "'min' and 'max' are both %g. Give a range.", l->raster.low);
    }
    return SPX_OK;
}

/* Turns a row of values into the format's samples, in the file's order. */
static spx_err finish_row(const outlet *e, float *row, spx_problem *problem) {
    const spx_raster *raster = &e->laying.raster;
    uint32_t width = e->laying.image.width;
    for (uint32_t i = 0; i < width && spx_image_is_ranged(e->laying.image.format); i++) {
        double share = (row[i] - raster->low) / (raster->high - raster->low);
        row[i] = (float)spx_round(spx_clamp(share, 0, 1) * UINT16_MAX);
    }
    for (uint32_t i = 0; i < width / 2 && raster->flip_x; i++) {
        float other = row[width - 1 - i];
        row[width - 1 - i] = row[i];
        row[i] = other;
    }
    return problem->code;
}

static double row_z(const outlet *e, uint32_t row) {
    return e->place.z0 +
           (e->laying.raster.flip_z ? e->laying.image.height - 1 - row : row) * e->place.step_z;
}

static spx_err encode(outlet *e, image_use use, spx_image_row_fn rows) {
    spx_call *call = e->call;
    const spx_raster *raster = &e->laying.raster;
    SPX_TRY(spx_image_encode(&e->laying.image, e->place, rows, e, &call->out, &call->problem));
    if (e->laying.image.format == SPX_IMAGE_PNG) {
        spx_png_note note = write_note(use, raster);
        SPX_TRY(spx_png_add_note(&call->out, &note, &call->problem));
    }
    call->content_type = spx_image_media_type(e->laying.image.format);
    /* The query that lays this file back where it came from. */
    spx_buffer_printf(
        &call->headers, "Spinifex-Image: format=%s&width=%u&height=%u&rect=%.17g,%.17g,%.17g,%.17g",
        spx_words_at(SPX_IMAGE_FORMATS, e->laying.image.format).text, e->laying.image.width,
        e->laying.image.height, raster->rect.x0, raster->rect.z0, raster->rect.x1, raster->rect.z1);
    if (spx_image_is_ranged(e->laying.image.format)) {
        spx_buffer_printf(&call->headers, "&min=%.17g&max=%.17g", raster->low, raster->high);
    }
    SPX_CALL_HEADER(call, "%s%s", e->laying.image.big_endian ? "&endian=big" : "",
                    flip_query(raster));
    spx_call_name_revision(call);
    return SPX_OK;
}

static spx_err density_row(void *user, uint32_t row, float *out, spx_problem *problem) {
    const outlet *e = user;
    const spx_snapshot *snapshot = e->call->snapshot;
    int32_t cell_z = spx_floor(row_z(e, row) / snapshot->world.scene->land.cell_m);
    spx_probe probe = {e->columns, &cell_z, e->laying.image.width, 1};
    SPX_TRY(spx_land_read_painted(&snapshot->world.scene->land, snapshot->world.tiles, e->layer,
                                  &probe, e->cells, problem));
    for (size_t i = 0; i < probe.width; i++) {
        out[i] = (float)e->cells[i] / SPX_FULL;
    }
    return finish_row(e, out, problem);
}

spx_err spx_get_density(spx_call *call) {
    const spx_land *land = &call->snapshot->world.scene->land;
    outlet e = {call, .layer = spx_scene_need_layer(call->snapshot->world.scene,
                                                    spx_call_param(call, "layer"), &call->problem)};
    SPX_TRY(read_laying(call, (spx_raster){.rect = land->rect, .high = 1}, &e.laying));
    if (e.laying.image.format == SPX_IMAGE_HGT) {
        return SPX_FAIL(&call->problem, INVALID_PARAMETER,
                        "hgt holds whole metres, and no density. Use png or r16.");
    }
    spx_box cells = spx_map_cells(e.laying.raster.rect, land->cell_m);
    SPX_TRY(choose_size(call, &e.laying, cells.x1 - cells.x0, cells.z1 - cells.z0));
    spx_rect rect = spx_box_rect(cells, land->cell_m);
    uint32_t width = e.laying.image.width;
    double step_x = (rect.x1 - rect.x0) / width,
           step_z = (rect.z1 - rect.z0) / e.laying.image.height;
    e.place = (spx_image_place){rect.x0 + step_x / 2, rect.z0 + step_z / 2, step_x, step_z};
    e.columns = spx_arena_alloc(&call->arena, width, sizeof *e.columns);
    e.cells = spx_arena_alloc(&call->arena, width, sizeof *e.cells);
    if (!e.columns || !e.cells) {
        return spx_no_memory(&call->problem);
    }
    for (uint32_t i = 0; i < width; i++) {
        e.columns[i] = spx_floor((e.place.x0 + i * step_x) / land->cell_m);
    }
    return encode(&e, USE_DENSITY, density_row);
}

static spx_err terrain_row(void *user, uint32_t row, float *out, spx_problem *problem) {
    outlet *e = user;
    spx_rect rect = e->laying.raster.rect;
    double z = SPX_MIN(row_z(e, row), rect.z1);
    for (uint32_t i = 0; i < e->laying.image.width; i++) {
        out[i] = spx_terrain_reader_at(
                     &e->terrain_reader,
                     (spx_point){SPX_MIN(e->place.x0 + i * e->place.step_x, rect.x1), z})
                     .y_m;
    }
    return finish_row(e, out, problem);
}

/* A lone heightmap keeps the range that it came with, so that it comes back sample for sample. */
static void default_range(const spx_scene *scene, double *low_m, double *high_m) {
    spx_terrain_range(scene->land.terrain, low_m, high_m);
    *high_m += *high_m == *low_m;
    for (size_t i = 0; i < scene->facts.count && scene->land.terrain.count == 1; i++) {
        const double *range_m = scene->facts.items[i]->range_m;
        if (range_m[0] != range_m[1]) {
            *low_m = range_m[0];
            *high_m = range_m[1];
        }
    }
}

spx_err spx_get_terrain(spx_call *call) {
    const spx_land *land = &call->snapshot->world.scene->land;
    outlet e = {.call = call};
    double low_m, high_m;
    default_range(call->snapshot->world.scene, &low_m, &high_m);
    SPX_TRY(read_laying(call, (spx_raster){.rect = land->rect, .low = low_m, .high = high_m},
                        &e.laying));
    spx_rect rect = e.laying.raster.rect;
    double across = 2, down = 2; /* as fine as the finest heightmap there */
    for (const spx_heightmap *heightmap = land->terrain.heightmaps;
         heightmap < land->terrain.heightmaps + land->terrain.count; heightmap++) {
        if (!spx_rect_is_empty(spx_rect_clip(heightmap->rect, rect))) {
            across = SPX_MAX(across, 1 + (heightmap->width - 1) * (rect.x1 - rect.x0) /
                                             (heightmap->rect.x1 - heightmap->rect.x0));
            down = SPX_MAX(down, 1 + (heightmap->height - 1) * (rect.z1 - rect.z0) /
                                         (heightmap->rect.z1 - heightmap->rect.z0));
        }
    }
    SPX_TRY(choose_size(call, &e.laying, across, down));
    e.place = (spx_image_place){rect.x0, rect.z0,
                                (rect.x1 - rect.x0) / SPX_MAX(e.laying.image.width - 1, 1),
                                (rect.z1 - rect.z0) / SPX_MAX(e.laying.image.height - 1, 1)};
    spx_terrain_reader_open(&e.terrain_reader, land->terrain, call->snapshot->world.tiles, rect,
                            &call->problem);
    encode(&e, USE_TERRAIN, terrain_row);
    return spx_terrain_reader_close(&e.terrain_reader);
}
