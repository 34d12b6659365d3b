#include "daemon/demo.h"

#include <string.h>

#include "field/noise.h"
#include "scene/import.h"
#include "scene/layers.h"
#include "scene/objects.h"
#include "scene/paint.h"
#include "scene/settings.h"

#define CREEK                                                                              \
    "[[-278,179],[-264,170],[-251,159],[-240,146],[-226,137],[-209,133],[-188,135],"       \
    "[-168,136],[-151,132],[-139,121],[-129,106],[-118,92],[-105,82],[-91,73],[-78,62],"   \
    "[-68,47],[-59,31],[-47,19],[-31,13],[-11,14],[9,15],[27,12],[41,4],[54,-8],[67,-18]," \
    "[81,-25],[96,-33],[109,-44],[118,-60],[126,-79],[136,-95],[150,-103],[168,-105],"     \
    "[187,-106],[204,-109],[219,-117],[233,-126],[248,-133],[265,-137],[282,-141],[296,-150]]"

static const char scene_json[] = "{\"biome\":\"mulga\",\"rect\":[-256,-256,256,256],\"seed\":7}";
static const char creek_json[] = "{\"biome\":\"creek\",\"replaces\":[\"vegetation\"]}";
static const char creek_grass_json[] = "{\"link\":\"creek\"}";

/* Thin paint makes the creek biome a bed of cobbles, so the mulga is cleared from under it first.
 */
/* clang-format off */
static const char paint_json[] =
    "[{\"layer\":\"vegetation\",\"fill\":{},\"value\":0.7},"
    " {\"layer\":\"vegetation\",\"fill\":{},\"mode\":\"add\","
    "  \"pattern\":{\"noise\":{\"size\":140}}},"
    " {\"layer\":\"vegetation\",\"stroke\":{\"points\":" CREEK ",\"radius\":14},\"value\":0},"
    " {\"layer\":\"creek\",\"stroke\":{\"points\":" CREEK ",\"radius\":26}},"
    " {\"layer\":\"creek\",\"stroke\":{\"points\":" CREEK ",\"radius\":6},\"value\":0.15}]";

static const char objects_json[] =
    "{\"road\":{\"path\":{\"points\":[[-150,-256],[-104,-180],[-66,-128],[-30,-70],[2,-8],[26,60],"
    "                                [44,112],[76,168],[150,256]],\"width\":6},"
    "           \"margin\":{\"canopy\":3,\"shrub\":1.5}},"
    " \"yard\":{\"box\":{\"center\":[-84,-62],\"size\":[56,36],\"yaw\":30},\"soft_edge\":6},"
    " \"shade-tree\":{\"species\":\"creek/river-red-gum\",\"position\":[-94,-60]}}";
/* clang-format on */

static spx_err add_terrain(spx_edit *edit, spx_json body) {
    (void)body;
    enum { SIDE = 129, STEP_M = 4 };
    float *heights = spx_alloc((size_t)SIDE * SIDE, sizeof *heights);
    if (!heights) {
        return spx_no_memory(edit->problem);
    }
    for (int row = 0; row < SIDE; row++) {
        for (int column = 0; column < SIDE; column++) {
            double x = column * STEP_M - 256, z = row * STEP_M - 256;
            double from_creek_m = 0.53 * x + 0.85 * z - 12;
            heights[row * SIDE + column] = (float)(0.05 * sqrt(from_creek_m * from_creek_m + 900)) +
                                           1.6f * spx_noise(7, x / 260, z / 260);
        }
    }
    spx_err err = spx_edit_import_terrain(
        edit, &(spx_raster){heights, SIDE, SIDE, .rect = {-256, -256, 256, 256}}, 1);
    spx_free(heights);
    return err;
}

static spx_err add_creek(spx_edit *edit, spx_json body) {
    return spx_edit_put_layer(edit, "creek", body);
}

static spx_err add_creek_grass(spx_edit *edit, spx_json body) {
    return spx_edit_put_layer(edit, "creek-grass", body);
}

typedef struct step {
    const char *kind, *json;
    spx_err (*apply)(spx_edit *edit, spx_json body);
} step;

/* Step i makes revision i + 1. */
static const step steps[] = {
    {"create", scene_json, spx_edit_create}, {"terrain", "{}", add_terrain},
    {"layer", creek_json, add_creek},        {"layer", creek_grass_json, add_creek_grass},
    {"paint", paint_json, spx_edit_paint},   {"object", objects_json, spx_edit_patch_objects},
};

static spx_err take_step(void *user, spx_edit *edit, uint64_t revision) {
    const step *s = &steps[revision - 1];
    (void)user;
    spx_json body;
    if (spx_json_parse(s->json, strlen(s->json), &body, edit->problem) == SPX_OK) {
        s->apply(edit, body);
    }
    spx_json_free(&body);
    return edit->problem->code;
}

spx_err spx_demo_make(spx_service *service, spx_problem *problem) {
    static const char creation[] = "--demo";
    spx_order order = {"create", take_step, .author = "demo", .if_revision = -1};
    spx_outcome outcome;
    spx_level *level = NULL;
    spx_service_create(service, SPX_DEMO_SCENE, creation, &order, &outcome, &level, problem);
    spx_outcome_free(&outcome);
    if (!level && !problem->code) {
        spx_service_level(service, SPX_DEMO_SCENE, &level, problem);
    }
    /* A start that was interrupted carries on from where it stopped. */
    bool is_ours = level && strcmp(level->creation, creation) == 0;
    for (uint64_t i = is_ours ? spx_level_now(level).revision : SPX_COUNT(steps);
         i < SPX_COUNT(steps) && !problem->code; i++) {
        order.kind = steps[i].kind;
        spx_queue_submit(level, &order, &outcome, problem);
        spx_outcome_free(&outcome);
    }
    spx_release(level);
    return problem->code;
}
