/* Opening a pack as a world, and its events. */
#include "world/handle.h"

#include <errno.h>

#include "core/ecology/blue_noise.h"
#include "platform/c_locale.h"
#include "platform/threads.h"
#include "platform/whole_file.h"

enum { DEFAULT_CACHE_BYTES = 128 << 20, DEFAULT_MOST_THREADS = 4, MOST_THREADS = 256 };

static spx_result_t take_pack(spx_world_t *world, const spx_world_def_t *def) {
    if (!def->path == !def->data) {
        return spx_refuse(SPX_ERROR_ARGUMENT, "Give a world either a 'path' or 'data'.");
    }
    if (def->data) {
        spx_buffer_add(&world->pack, def->data, def->data_size);
    } else if (!spx_read_whole_file(def->path, SIZE_MAX, &world->pack)) {
        return errno == ENOMEM
                   ? spx_refuse_memory()
                   : spx_refuse(SPX_ERROR_SYSTEM,
                                "Cannot read %s: %s. Give a file that `spinifex pack` wrote.",
                                def->path, spx_errno_describe(errno).text);
    }
    return world->pack.failed ? spx_refuse_memory() : SPX_SUCCESS;
}

static spx_err read_pack(spx_world_t *world, spx_problem *problem) {
    SPX_TRY(spx_archive_open(world->pack.data, world->pack.size, &world->archive, problem));
    SPX_TRY(spx_archive_read(&world->archive, SPX_PACK_SCENE, &world->scene, problem));
    SPX_TRY(spx_archive_read(&world->archive, SPX_PACK_WIND, &world->wind, problem));
    spx_locale previous = spx_locale_enter();
    if (!previous) {
        return spx_no_memory(problem);
    }
    if (!spx_pack_read_models(&world->archive, &world->models, problem)) {
        spx_pack_open_world(&world->archive, &world->grower, &world->calibrations, &world->now,
                            problem);
    }
    spx_locale_leave(previous);
    return problem->code;
}

#ifdef SPX_NO_SYSTEM
static void run_at_once(void *user, void (*task)(void *argument), void *argument) {
    (void)user;
    task(argument);
}
#endif

static spx_result_t take_def(const spx_world_def_t *theirs, spx_world_def_t *out) {
    SPX_PASS(spx_struct_take(out, sizeof *out, theirs));
    if (out->threads > MOST_THREADS) {
        return spx_refuse(SPX_ERROR_ARGUMENT, "'threads' is %u. Give at most %d.", out->threads,
                          MOST_THREADS);
    }
#ifdef SPX_NO_SYSTEM
    out->run_task = out->run_task ? out->run_task : run_at_once;
#endif
    return SPX_SUCCESS;
}

static spx_result_t open_world(spx_world_t *world, const spx_world_def_t *theirs) {
    if (!spx_floats_are_exact()) {
        return spx_refuse(SPX_ERROR_UNSUPPORTED,
                          "This libspinifex would grow other plants than a server does. Compile it "
                          "with -ffp-contract=off, and without fast or unsafe maths.");
    }
    spx_world_def_t def;
    SPX_PASS(take_def(theirs, &def));
    SPX_PASS(take_pack(world, &def));
    spx_problem problem = {0};
    if (read_pack(world, &problem)) {
        return spx_refuse_problem(SPX_ERROR_DATA, def.path ? def.path : "The data", &problem);
    }
    int width = def.threads ? (int)def.threads : SPX_MIN(spx_core_count(), DEFAULT_MOST_THREADS);
    if (spx_tasks_start(&(spx_tasks_def){width, def.run_task, def.user}, &world->tasks, &problem)) {
        return spx_refuse_problem(SPX_ERROR_SYSTEM, "The world", &problem);
    }
    world->grower.models = spx_model_table_finder(&world->models);
    world->grower.runner = spx_tasks_runner(world->tasks);
    world->grower.cache =
        spx_cache_new(def.cache_bytes ? def.cache_bytes : DEFAULT_CACHE_BYTES, &spx_system_locking);
    world->shapes = spx_shape_table_new(world->now->world.scene->land.plan, world->grower.models);
    return world->grower.cache && world->shapes ? spx_feed_open(&world->feed, world->tasks)
                                                : spx_refuse_memory();
}

spx_result_t spx_world_create(const spx_world_def_t *def, spx_world_t **out) {
    SPX_REQUIRE(out);
#ifdef SPX_COMPUTE_TABLES
    if (!spx_blue_noise.starts[SPX_BLUE_PARTS]) {
        spx_blue_noise_compute(&spx_blue_noise);
    }
#endif
    *out = spx_alloc(1, sizeof **out);
    spx_result_t result = *out ? open_world(*out, def) : spx_refuse_memory();
    if (result != SPX_SUCCESS) {
        spx_world_destroy(*out);
        *out = NULL;
    }
    return result;
}

void spx_world_destroy(spx_world_t *world) {
    if (!world) {
        return;
    }
    spx_feed_close(&world->feed);
    spx_tasks_stop(world->tasks);
    spx_release(world->now);
    spx_release(world->shapes);
    spx_cache_free(world->grower.cache);
    spx_calibrations_free(&world->calibrations);
    spx_free(world->models.items);
    spx_buffer_free(&world->pack);
    spx_buffer_free(&world->scene);
    spx_buffer_free(&world->wind);
    spx_buffer_free(&world->answer);
    spx_free(world);
}

spx_result_t spx_world_get_info(const spx_world_t *world, spx_world_info_t *out) {
    SPX_REQUIRE(world);
    const spx_land *land = &world->now->world.scene->land;
    spx_world_info_t info = {.bin_size_m = spx_land_bin_size_m(land),
                             .rect_m = {land->rect.x0, land->rect.z0, land->rect.x1, land->rect.z1},
                             .cache_bytes = spx_cache_figures_now(world->grower.cache).size_bytes,
                             .is_growing = world->feed.step || world->feed.is_behind};
    return spx_struct_give(out, &info, sizeof info);
}

spx_result_t spx_world_set_camera(spx_world_t *world, const spx_camera_t *camera) {
    SPX_REQUIRE(world);
    return spx_feed_set_camera(&world->feed, world->now, camera);
}

int32_t spx_world_poll(spx_world_t *world, spx_event_t *out) {
    if (!world || spx_struct_check(out) != SPX_SUCCESS) {
        return 0;
    }
    spx_event_t event;
    if (world->documents_told < 2) {
        bool is_wind = world->documents_told++ > 0;
        const spx_buffer *text = is_wind ? &world->wind : &world->scene;
        event = (spx_event_t){.type = is_wind ? SPX_EVENT_WIND : SPX_EVENT_SCENE,
                              .data = text->data,
                              .data_size = (uint32_t)text->size};
    } else if (!spx_feed_poll(&world->feed, world->now, &event)) {
        return 0;
    }
    spx_struct_give(out, &event, sizeof event);
    return 1;
}
