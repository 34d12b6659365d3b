/* The fact of a layer, by its name: {"kind", "link", "patches", "replaces"}. It names other
 * layers, so it is read when the scene is resolved, and not when it is set. */
#include "core/scene/layers.h"
#include "core/scene/rebase.h"

static bool replaces(const spx_layer_def *def, const char *name) {
    for (size_t i = 0; i < def->replaces_count; i++) {
        if (strcmp(def->replaces[i].text, name) == 0) {
            return true;
        }
    }
    return false;
}

/* The link is one field, and each layer that it replaces is another. */
static bool merge_layer(const spx_fact_merge *merge, spx_buffer *out) {
    spx_layer_def base, made, onto = {0};
    if (spx_layer_def_read(merge->base, &base) || spx_layer_def_read(merge->made, &made) ||
        (merge->onto.node && spx_layer_def_read(merge->onto, &onto))) {
        return true; /* the fault is in the problem */
    }
    bool moves_link = base.set != made.set || strcmp(base.link.text, made.link.text) != 0;
    spx_layer_def result = {moves_link ? made.set : onto.set,
                            .link = moves_link ? made.link : onto.link,
                            .patches = *onto.link.text ? onto.link : onto.patches};
    if (*made.patches.text && !*base.link.text &&
        strcmp(base.patches.text, made.patches.text) != 0) {
        result.patches = made.patches; /* only a source file changes them so */
    }
    for (size_t i = 0; i < made.replaces_count; i++) {
        if (!replaces(&base, made.replaces[i].text)) {
            result.replaces[result.replaces_count++] = made.replaces[i];
        }
    }
    if (!merge->onto.node) { /* taking a name off the list of a layer that is gone is harmless */
        return !moves_link && !result.replaces_count;
    }
    for (size_t i = 0; i < onto.replaces_count && result.replaces_count < SPX_MAX_LAYERS; i++) {
        if (!replaces(&base, onto.replaces[i].text) || replaces(&made, onto.replaces[i].text)) {
            result.replaces[result.replaces_count++] = onto.replaces[i];
        }
    }
    spx_layer_def_write(&result, "", out);
    return true;
}

/* Were two layers of one name to become one, their paint would mix. */
static bool always_clashes(const char *json) {
    (void)json;
    return true;
}

/* Paint needs its layer, and smoothing and unlinking read through the layer's link. */
static bool always_affects_paint(const char *name) {
    (void)name;
    return true;
}

const spx_fact_type spx_layer_fact_type = {
    .can_link = true,
    .has_paint = true,
    .removed_names_key = "layers",
    .merge = merge_layer,
    .clash = {always_clashes, "made the layer", "there"},
    .affects_paint = always_affects_paint,
    .check_after_undo = spx_scene_check_link,
};
