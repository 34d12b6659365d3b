/* The fact of a heightmap, by its number in ten digits: {"rect", "width", "height", "low", "high",
 * "range"}. Higher numbers lie on top. Its samples are the tiles of a map of its own. */
#include "core/scene/scene.h"

static void read_heightmap(spx_json json, spx_fact *fact) {
    const double most_m = SPX_MAX_HEIGHT_M;
    spx_heightmap *heightmap = &fact->heightmap;
    spx_json_object(json, "rect width height low high range");
    heightmap->rect = spx_json_rect(spx_json_need(&json, "rect"), (spx_rect){0});
    heightmap->width =
        (int32_t)spx_json_integer(spx_json_need(&json, "width"), 1, SPX_MAX_IMAGE_SIDE, 1);
    heightmap->height =
        (int32_t)spx_json_integer(spx_json_need(&json, "height"), 1, SPX_MAX_IMAGE_SIDE, 1);
    heightmap->low_m = (float)spx_json_number(spx_json_need(&json, "low"), -most_m, most_m, 0);
    heightmap->high_m = (float)spx_json_number(spx_json_need(&json, "high"), -most_m, most_m, 0);
    spx_json_numbers(spx_json_at(&json, "range"), 2, -most_m, most_m, fact->range_m);
    fact->own_cells = (spx_box){0, 0, heightmap->width, heightmap->height};
}

/* The bottom heightmap also gives the ground beyond every heightmap. */
static spx_rect heightmap_area(const spx_scene *scene, const spx_plan *plan, const char *number) {
    (void)plan;
    const spx_fact *fact = spx_scene_fact(scene, SPX_FACT_HEIGHTMAP, number);
    if (!fact) {
        return (spx_rect){0};
    }
    bool is_bottom = fact == spx_scene_facts(scene, SPX_FACT_HEIGHTMAP).items[0];
    return is_bottom ? scene->land.rect : fact->heightmap.rect;
}

const spx_fact_type spx_heightmap_fact_type = {
    .read = read_heightmap,
    .own_map = spx_heightmap_map,
    .area = heightmap_area,
    .removed_count_key = "heightmaps",
    .description = "a heightmap",
    .is_replaced_by_terrain = true,
};
