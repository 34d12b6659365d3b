/* spx_pack_write. It is apart so that a game links nothing that makes stand-ins. */
#include <stdio.h>

#include "assets/packs/calibration_file.h"
#include "assets/packs/pack.h"
#include "assets/standins/look_file.h"
#include "core/base/json_write.h"
#include "core/world/scene_document.h"

typedef SPX_ARRAY(spx_archive_file) file_list;

/* Takes over the content, which is NULL if memory was short. */
static spx_err add_file(file_list *files, const char *name, const spx_bytes *content,
                        spx_problem *problem) {
    spx_archive_file file = {.content = content};
    snprintf(file.name, sizeof file.name, "%s", name);
    if (!content || !SPX_PUSH(files, file)) {
        spx_release(content);
        return spx_no_memory(problem);
    }
    return SPX_OK;
}

/* Each level is named as a server's route is. */
static spx_err add_look(file_list *files, const spx_kind *kind, int variant,
                        spx_model_finder models, spx_problem *problem) {
    const spx_look_files *look;
    spx_look_get(models, kind->species, variant, &(spx_look){0}, &look, problem);
    for (uint32_t level = 0; look && level < look->count && !problem->code; level++) {
        char name[SPX_ARCHIVE_NAME_BYTES];
        snprintf(name, sizeof name, "species/%s/%d.glb?lod=%u", kind->key, variant, level);
        add_file(files, name, spx_retain(look->levels[level]), problem);
        if (level == 0) {
            name[strlen(name) - strlen("?lod=0")] = '\0';
            add_file(files, name, spx_retain(look->levels[level]), problem);
        }
    }
    spx_release(look);
    return problem->code;
}

static spx_err add_looks(file_list *files, const spx_plan *plan, spx_model_finder models,
                         spx_problem *problem) {
    for (const spx_kind *kind = plan->kinds; kind < plan->kinds + plan->kind_count; kind++) {
        for (int variant = 0; variant < kind->species->variants; variant++) {
            SPX_TRY(add_look(files, kind, variant, models, problem));
        }
    }
    return SPX_OK;
}

/* `text` is scratch, and empty between files. */
static spx_err add_documents(file_list *files, const spx_world *world, const spx_wind *wind,
                             spx_model_finder models, spx_buffer *text, spx_problem *problem) {
    SPX_TRY(spx_source_write(world->scene, world->tiles, wind, models, SPX_MAX_IMAGE_BYTES, NULL,
                             text, problem));
    SPX_TRY(add_file(files, SPX_PACK_SOURCE, spx_bytes_take(text), problem));

    spx_calibration_file_write(world->scene->land.plan, text);
    SPX_TRY(add_file(files, SPX_PACK_CALIBRATIONS, spx_bytes_take(text), problem));

    spx_model_table_write(world->scene->land.plan, models, text);
    SPX_TRY(add_file(files, SPX_PACK_MODELS, spx_bytes_take(text), problem));

    spx_put_object(text, NULL);
    SPX_TRY(spx_scene_document_write(world->scene, &(spx_scene_document_def){.models = models},
                                     text, problem));
    spx_end_object(text);
    SPX_TRY(add_file(files, SPX_PACK_SCENE, spx_bytes_take(text), problem));

    spx_wind steady;
    SPX_TRY(spx_wind_base_text(wind, text, problem));
    SPX_TRY(spx_wind_make_steady(spx_buffer_text(text), &steady, problem));
    spx_buffer_free(text);
    spx_put_object(text, NULL);
    spx_wind_write(&steady, text);
    spx_end_object(text);
    return add_file(files, SPX_PACK_WIND, spx_bytes_take(text), problem);
}

spx_err spx_pack_write(const spx_world *world, const spx_wind *wind, spx_model_finder models,
                       spx_buffer *out, spx_problem *problem) {
    file_list files = {0};
    spx_buffer text = {0};
    if (!add_documents(&files, world, wind, models, &text, problem) &&
        !add_looks(&files, world->scene->land.plan, models, problem)) {
        spx_archive_write(files.items, files.count, out, problem);
    }
    for (size_t i = 0; i < files.count; i++) {
        spx_release(files.items[i].content);
    }
    spx_free(files.items);
    spx_buffer_free(&text);
    return problem->code;
}
