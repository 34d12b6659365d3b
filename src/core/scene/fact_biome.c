/* The fact of a layer's own copy of a biome, by the layer's name: {"name", "biome", "kept"}. `name`
 * is the biome's in the library, and `kept` has species of an earlier biome that objects need. */
#include "core/base/json_patch.h"
#include "core/scene/layers.h"
#include "core/scene/rebase.h"

static void read_biome(spx_json json, spx_fact *fact) {
    spx_json_object(json, "name biome kept");
    fact->biome_name = spx_json_name(spx_json_need(&json, "name"));
    spx_biome_read(spx_json_need(&json, "biome"), spx_json_at(&json, "kept"), &fact->biome);
}

static bool has_same_name(const spx_json *a, const spx_json *b) {
    return strcmp(spx_json_name(spx_json_at(a, "name")).text,
                  spx_json_name(spx_json_at(b, "name")).text) == 0;
}

/* A biome is taken whole. An update to a later version applies only to a biome of the same name,
 * and a change to the kept species alone leaves what is there. */
static bool merge_biome(const spx_fact_merge *merge, spx_buffer *out) {
    if (!merge->onto.node) {
        return false;
    }
    bool is_swap = !has_same_name(&merge->base, &merge->made);
    spx_buffer difference = {0};
    spx_put_difference(&difference, NULL, spx_json_at(&merge->base, "biome"),
                       spx_json_at(&merge->made, "biome"));
    bool is_update = !is_swap && strcmp(spx_buffer_text(&difference), "{}") != 0;
    out->failed |= difference.failed;
    spx_buffer_free(&difference);
    if (is_update && !has_same_name(&merge->base, &merge->onto)) {
        return false;
    }
    spx_buffer_add_text(out, is_swap || is_update ? merge->made_text : merge->onto_text);
    return true;
}

const spx_fact_type spx_biome_fact_type = {
    .read = read_biome,
    .merge = merge_biome,
    .noun = "biome of the layer",
    .check_after_undo = spx_scene_check_link,
};
