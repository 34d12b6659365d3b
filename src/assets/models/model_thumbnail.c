#include "assets/models/model_thumbnail.h"

#include "assets/models/model_read.h"
#include "assets/models/model_render.h"

enum { SIDE = SPX_MAX_RENDER_SIDE, RGBA = 4 };

/* A square root is near enough to sRGB for a picture of this size. */
static uint8_t to_byte(double linear) {
    return (uint8_t)spx_round(UINT8_MAX * sqrt(spx_clamp(linear, 0, 1)));
}

static void shade(const spx_renderer *renderer, const spx_render_sample *sample,
                  uint8_t out[static RGBA]) {
    const spx_xyz to_sun = spx_xyz_unit((spx_xyz){0.2, 1, 0.8});
    spx_xyz color, normal;
    spx_render_shade(renderer, sample, &color, &normal);
    color = spx_xyz_times(color, 0.8 + 0.5 * spx_xyz_dot(normal, to_sun));
    out[0] = to_byte(color.x);
    out[1] = to_byte(color.y);
    out[2] = to_byte(color.z);
    out[3] = UINT8_MAX;
}

static spx_err draw(const spx_model *model, spx_buffer *out, spx_problem *problem) {
    spx_render_view view =
        spx_render_view_of(spx_level_cylinder(model->levels), (spx_xyz){0.5, 0.35, 1});
    view.half_width = view.half_height = SPX_MAX(view.half_width, view.half_height);
    spx_renderer renderer;
    uint8_t *pixels = spx_alloc((size_t)SIDE * SIDE, RGBA);
    if (spx_renderer_open(model, &renderer) && pixels &&
        spx_render(&renderer, model->levels, &view, SIDE)) {
        for (size_t i = 0; i < (size_t)SIDE * SIDE; i++) {
            if (renderer.samples[i].surface) {
                shade(&renderer, &renderer.samples[i], &pixels[RGBA * i]);
            }
        }
        spx_png_encode_rgba(pixels, SIDE, SIDE, out, problem);
    } else {
        spx_no_memory(problem);
    }
    spx_renderer_close(&renderer);
    spx_free(pixels);
    return problem->code;
}

spx_err spx_model_draw_thumbnail(const spx_bytes *glb, spx_color_choice colors, spx_buffer *out,
                                 spx_problem *problem) {
    spx_model_options options = spx_model_defaults();
    options.colors = colors;
    spx_model model;
    if (!spx_model_read(glb->data, glb->size, &options, &model, problem)) {
        draw(&model, out, problem);
    }
    spx_model_free(&model);
    return problem->code;
}
