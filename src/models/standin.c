#include "models/standin.h"

#define LEAST_SIZE_M 0.001

enum { SIDES = 6, RINGS = 4, TEXTURE_SIDE = 4 };

static void turn_profile(spx_mesh *mesh, bool has_trunk, double turns) {
    static const double profiles[2][RINGS][2] = {{{0.9, -0.1}, {1, 0.3}, {0.7, 0.8}, {0.05, 1}},
                                                 {{0.07, -0.03}, {0.05, 0.6}, {1, 0.8}, {0.05, 1}}};
    for (int ring = 0; ring < RINGS; ring++) {
        for (int i = 0; i < SIDES; i++) {
            const double *p = profiles[has_trunk][ring];
            spx_xyz at = spx_xyz_around(turns + (double)i / SIDES, p[0], p[1]);
            int here = spx_mesh_vertex(mesh, at, at, (spx_uv){0.5, 0.5});
            int next = ring * SIDES + (i + 1) % SIDES;
            if (ring) {
                spx_mesh_quad(mesh, here, next, next - SIDES, here - SIDES);
            }
        }
    }
}

/* From nothing at the foot to the species' own at the top. It depends on place alone, so that
 * parts which meet bend alike. */
static void set_flexibility(spx_mesh *mesh, double height_m, double flexibility) {
    for (size_t i = 0; i < mesh->vertices.count; i++) {
        spx_vertex *vertex = &mesh->vertices.items[i];
        double up = spx_clamp(vertex->at.y / height_m, 0, 1);
        vertex->flexibility = (uint8_t)spx_round(flexibility * up * (2 - up) * UINT8_MAX);
    }
}

spx_err spx_standin_make(const spx_species *species, int variant, spx_standin *out,
                         spx_problem *problem) {
    *out = (spx_standin){.texture_side = TEXTURE_SIDE};
    out->texels = spx_alloc(TEXTURE_SIDE * TEXTURE_SIDE, 4);
    turn_profile(&out->mesh, species->form <= SPX_FORM_SHEOAK, variant * 0.07);
    if (!out->texels || out->mesh.failed) {
        return spx_no_memory(problem);
    }
    for (int i = 0; i < TEXTURE_SIDE * TEXTURE_SIDE * 4; i++) {
        out->texels[i] = (uint8_t)((species->color << 8 | 0xff) >> (24 - i % 4 * 8));
    }
    double height_m = SPX_MAX(species->height_m, LEAST_SIZE_M);
    spx_mesh_fit(&out->mesh, height_m, SPX_MAX(species->crown_m, LEAST_SIZE_M));
    set_flexibility(&out->mesh, height_m, species->flexibility);
    return SPX_OK;
}

void spx_standin_free(spx_standin *standin) {
    spx_mesh_free(&standin->mesh);
    spx_free(standin->texels);
    standin->texels = NULL;
}
