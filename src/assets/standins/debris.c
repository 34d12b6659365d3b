/* What lies on the ground: rocks, logs, twigs, litter and mounds. Logs and twigs lie along X. */
#include "assets/standins/primitives.h"
#include "assets/standins/textures.h"

enum { SURFACE, END_GRAIN };

/* Keeps mipmaps true to colour when only the first tiles are used. */
static void fill_tiles_from(spx_draft *draft, int first_tile) {
    for (int tile = first_tile; tile < SPX_TILE_COUNT; tile++) {
        spx_atlas_fill(&draft->atlas, tile, draft->tint, draft->tint, true);
    }
}

/* Flattens whatever lies beyond a plane through `point`. */
static void cut_by_plane(spx_mesh *mesh, spx_xyz point, spx_xyz normal) {
    for (size_t i = 0; i < mesh->vertices.count; i++) {
        spx_xyz *at = &mesh->vertices.items[i].at;
        double beyond = spx_xyz_dot(spx_xyz_between(point, *at), normal);
        *at = spx_xyz_step(*at, normal, -SPX_MAX(beyond, 0));
    }
}

static void paint_lichen(spx_draft *draft) {
    enum { COLONIES = 7, SPOTS = 12 };
    for (int i = 0; i < COLONIES; i++) {
        spx_xyz middle = spx_random_near(&draft->rng, (spx_xyz){0.5, 0, 0.5}, 0.28);
        spx_tint tint = spx_tint_mix(draft->tint, spx_tint_of(i % 3 ? 0xb9c0a0 : 0xc98a4a), 0.4);
        for (int k = 0; k < SPOTS; k++) {
            spx_xyz at = spx_random_near(&draft->rng, middle, 0.04);
            spx_paint_spot(draft, SURFACE, (spx_uv){at.x, at.z}, 0.008 + fabs(at.y) * 0.3, tint);
        }
    }
}

/* A rough ball with a few faces split off it. Pebbles come in thousands, and get fewer facets. */
void spx_draft_rock(spx_draft *draft) {
    static const spx_ring boulder[] = {{0.48, 0.98, 0.22},
                                       {0.85, 0.78, 0.45},
                                       {1, 0.42, 0.68},
                                       {0.98, 0.08, 0.86},
                                       {0.7, -0.3, 1}};
    static const spx_ring pebble[] = {{0.7, 0.95, 0.4}, {1, 0.3, 0.75}, {0.7, -0.3, 1}};
    enum { CUTS = 7 };
    spx_random *rng = &draft->rng;
    bool is_pebble = draft->species->crown_m < 0.25;
    spx_add_dome(draft,
                 &(spx_dome){.axis = SPX_UP,
                             .radius = 1,
                             .height = 1,
                             .rings = is_pebble ? pebble : boulder,
                             .ring_count = is_pebble ? SPX_COUNT(pebble) : SPX_COUNT(boulder),
                             .sides = is_pebble ? 6 : 11,
                             .roughness = is_pebble ? 0.18 : 0.08,
                             .normal_origin = {0, 0.2, 0}});
    for (int i = 0; i < CUTS; i++) {
        double turns = i * SPX_GOLDEN_TURN + spx_random_between(rng, 0, 0.2);
        spx_xyz normal =
            spx_xyz_unit(spx_xyz_around(turns, 1, i ? spx_random_between(rng, -0.1, 0.8) : 7));
        double depth = i ? spx_random_between(rng, 0.62, 0.92) : 0.72;
        cut_by_plane(&draft->mesh, spx_xyz_step((spx_xyz){0, 0.15, 0}, normal, depth), normal);
    }
    double narrowing = spx_random_between(rng, 0.6, 0.95);
    for (size_t i = 0; i < draft->mesh.vertices.count; i++) {
        draft->mesh.vertices.items[i].at.z *= narrowing;
    }
    spx_mesh_facet(&draft->mesh, 0.8);
    spx_paint_mottle(draft, SURFACE, draft->tint, 0.24);
    fill_tiles_from(draft, SURFACE + 1);
    if (!is_pebble) {
        paint_lichen(draft);
    }
}

/* A side shoot that leaves a fallen stem at `t`, towards its thin end. */
static void add_snag(spx_draft *draft, const spx_stem *stem, double t, spx_xyz along,
                     int end_tile) {
    spx_xyz from = spx_arc_at(stem->arc, t), to = spx_xyz_step(from, along, 1);
    double radius = spx_mix(stem->from_radius, stem->to_radius, t);
    spx_add_stem(draft, &(spx_stem){.arc = spx_arc_straight(from, to),
                                    .from_radius = radius * (end_tile ? 0.6 : 0.8),
                                    .to_radius = radius * 0.3,
                                    .sides = end_tile ? 5 : 3,
                                    .segments = 1,
                                    .is_branch = true,
                                    .end_tile = end_tile});
}

static spx_arc fallen_arc(spx_draft *draft, double y, double most_bend) {
    double bend = draft->reach * most_bend * spx_random_between(&draft->rng, -1.4, 1.4);
    return (spx_arc){
        {-draft->reach, y, -bend / 2}, {0, y, bend}, {draft->reach, y * 0.7, -bend / 2}};
}

/* Hollowed by termites, with the stubs of its branches. */
void spx_draft_log(spx_draft *draft) {
    spx_stem trunk = {.arc = fallen_arc(draft, 0.34, 0.2),
                      .from_radius = 0.5,
                      .to_radius = 0.33,
                      .sides = 7,
                      .segments = 5,
                      .flare = 0.15,
                      .crook = 0.07,
                      .is_branch = true,
                      .end_tile = END_GRAIN};
    spx_add_stem(draft, &trunk);
    for (int i = 0; i < 3; i++) {
        double t = 0.2 + 0.22 * i + spx_random_between(&draft->rng, 0, 0.18);
        double side = spx_random_between(&draft->rng, -1, 1),
               length = spx_random_between(&draft->rng, 0.3, 1);
        spx_xyz stub = {length, 0.62, side * 0.8};
        spx_xyz limb = {length * draft->reach * 0.6, 0, copysign(draft->reach * 0.28, side)};
        add_snag(draft, &trunk, t, i == 1 ? limb : stub, END_GRAIN);
    }
    spx_mesh_facet(&draft->mesh, 0.5);
    spx_paint_bark(draft, SURFACE, draft->tint);
    fill_tiles_from(draft, END_GRAIN);
    spx_uv middle = spx_tile_around(0, 0);
    spx_paint_spot(draft, END_GRAIN, middle, 0.5,
                   spx_tint_mix(draft->tint, spx_tint_of(0xb98a5a), 0.4));
    spx_paint_spot(draft, END_GRAIN, middle, 0.32, spx_tint_lit(draft->tint, -1.3));
}

void spx_draft_twig(spx_draft *draft) {
    spx_stem stick = {.arc = fallen_arc(draft, 0.2, 0.3),
                      .from_radius = 0.42,
                      .to_radius = 0.14,
                      .sides = 3,
                      .segments = 3,
                      .is_branch = true};
    spx_add_stem(draft, &stick);
    for (int i = 0; i < 3; i++) {
        double turns = (i % 2 ? 1 : -1) * spx_random_between(&draft->rng, 0.04, 0.19);
        double length =
            draft->reach * spx_random_between(&draft->rng, 0.25, 0.9) * (i == 2 ? 0.6 : 1);
        add_snag(draft, &stick, i ? 2.0 / 3 : 1.0 / 3, spx_xyz_around(turns, length, 0.7 - 0.3 * i),
                 0);
    }
    spx_paint_bark(draft, SURFACE, draft->tint);
    fill_tiles_from(draft, SURFACE + 1);
}

/* How far a ragged patch reaches at a bearing, from about 0.5 to 0.85 of the tile's radius. */
static double patch_edge(double turns, double phase) {
    return 0.7 + 0.08 * spx_sin_turns(2 * turns + phase) +
           0.07 * spx_sin_turns(5 * turns + 7 * phase);
}

/* Fallen leaves, thinning to the edge; or plates, for a crust. */
static void paint_litter(spx_draft *draft, bool is_crust) {
    enum { PIECES = 640 };
    spx_random *rng = &draft->rng;
    double phase = spx_random_between(rng, 0, 1);
    spx_atlas_fill(&draft->atlas, SURFACE, draft->tint, draft->tint, false);
    for (int i = 0; i < PIECES; i++) {
        double turns = spx_random_between(rng, 0, 1), out = spx_random_between(rng, 0, 1);
        spx_uv at = spx_tile_around(turns, (out + sqrt(out)) / 2 * patch_edge(turns, phase));
        double light = spx_random_between(rng, -1, 1), bearing = spx_random_between(rng, 0, 1);
        if (is_crust) {
            spx_paint_spot(draft, SURFACE, at, 0.05 - 0.04 * out,
                           spx_tint_lit(draft->tint, light * 0.05));
        } else {
            spx_tint tint = spx_tint_lit(draft->tint, i % 9 ? light * 0.3 : 0.65);
            spx_paint_leaf(draft, SURFACE, at, bearing, 0.06, 0.009, tint);
        }
    }
}

/* It is highest in the middle, so that patches which overlap do not flicker. */
void spx_draft_litter(spx_draft *draft) {
    static const spx_ring rings[] = {{0.8, 0.55, 0.8}, {1, 0, 1}};
    spx_add_dome(draft, &(spx_dome){.axis = SPX_UP,
                                    .radius = draft->reach,
                                    .height = 1,
                                    .rings = rings,
                                    .ring_count = SPX_COUNT(rings),
                                    .sides = 8,
                                    .normal_origin = {0, -20 * draft->reach, 0}});
    paint_litter(draft, draft->reach >= 80);
    for (int tile = SURFACE + 1; tile < SPX_TILE_COUNT; tile++) {
        spx_atlas_fill(&draft->atlas, tile, draft->tint, draft->tint, false);
    }
}

/* Drifted soil, which feathers into the ground. */
void spx_draft_mound(spx_draft *draft) {
    static const spx_ring rings[] = {
        {0.22, 0.9, 0.22}, {0.46, 0.52, 0.46}, {0.72, 0.14, 0.72}, {1, -0.2, 1}};
    spx_add_dome(draft, &(spx_dome){.axis = SPX_UP,
                                    .radius = draft->reach,
                                    .height = 1,
                                    .rings = rings,
                                    .ring_count = SPX_COUNT(rings),
                                    .sides = 10,
                                    .roughness = 0.16,
                                    .normal_origin = {0, -5 * draft->reach, 0}});
    spx_mesh_facet(&draft->mesh, 0.6);
    spx_paint_mottle(draft, SURFACE, draft->tint, 0.1);
    fill_tiles_from(draft, SURFACE + 1);
}
