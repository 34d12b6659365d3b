/* Worlds, on a small pack. tests/api/library-world.test.js holds them to the daemon. */
#include <stdio.h>
#include <stdlib.h>

#include "../../small_source.h"
#include "assets/packs/pack.h"
#include "core/base/endian.h"
#include "support.h"

static spx_buffer pack_of(const char *source) {
    spx_problem problem = {0};
    spx_calibrations calibrations = {0};
    spx_biome_provider provider = spx_calibrations_provider(&calibrations);
    const spx_memory_world *made;
    spx_buffer pack = {0};
    assert_ok(spx_memory_world_read(source, strlen(source), &provider, NULL, &made, &problem),
              &problem);
    assert_ok(spx_pack_write(&made->world, &made->wind, (spx_model_finder){0}, &pack, &problem),
              &problem);
    spx_release(made);
    spx_calibrations_free(&calibrations);
    return pack;
}

static spx_buffer make_pack(void) {
    return pack_of(SMALL_SOURCE);
}

/* A job system that runs tasks only when it is told to, newest first. */
typedef struct jobs {
    struct {
        void (*task)(void *argument);
        void *argument;
    } waiting[64];
    size_t count;
} jobs;

static void hold_task(void *user, void (*task)(void *argument), void *argument) {
    jobs *j = user;
    ck_assert_uint_lt(j->count, SPX_COUNT(j->waiting));
    j->waiting[j->count].task = task;
    j->waiting[j->count++].argument = argument;
}

static void run_held_tasks(jobs *j) {
    while (j->count) {
        j->count--;
        j->waiting[j->count].task(j->waiting[j->count].argument);
    }
}

static void run_at_once(void *user, void (*task)(void *argument), void *argument) {
    (void)user;
    task(argument);
}

static spx_world_def_t def_of(const spx_buffer *pack) {
    return (spx_world_def_t){sizeof(spx_world_def_t), .threads = 3, .data = pack->data,
                             .data_size = pack->size, .run_task = run_at_once};
}

static spx_camera_t camera_at(double x) {
    return (spx_camera_t){sizeof(spx_camera_t),
                          SPX_CAMERA_ORTHOGRAPHIC,
                          {x, 30, 158},
                          {x, 0, 128},
                          .ortho_height_m = 20};
}

/* How many events of each type came, until there were no more. */
typedef struct tally {
    int of[SPX_EVENT_VIEW_REFUSED + 1];
    uint64_t hashes; /* the sum of those loaded */
    int furthest;    /* their greatest x */
} tally;

static tally drain(spx_world_t *world) {
    tally t = {0};
    for (spx_event_t event = {sizeof event, .type = 0}; spx_world_poll(world, &event);) {
        t.of[event.type]++;
        t.furthest = event.type == SPX_EVENT_LOAD ? SPX_MAX(t.furthest, event.x) : t.furthest;
        t.hashes += event.type == SPX_EVENT_LOAD ? spx_hash_bytes(event.data, event.data_size) : 0;
    }
    return t;
}

static tally look(spx_world_t *world, double x) {
    spx_camera_t camera = camera_at(x);
    succeed(spx_world_set_camera(world, &camera));
    return drain(world);
}

static uint64_t cache_bytes(const spx_world_t *world) {
    spx_world_info_t info = {.size = sizeof info};
    succeed(spx_world_get_info(world, &info));
    return info.cache_bytes;
}

TEST(no_call_of_a_frame_grows_anything_and_only_the_latest_camera_is_ready) {
    spx_buffer pack = make_pack();
    jobs j = {0};
    spx_world_def_t def = def_of(&pack);
    def.run_task = hold_task;
    def.user = &j;
    spx_world_t *world;
    succeed(spx_world_create(&def, &world));
    spx_buffer_free(&pack);

    tally t = look(world, 50);
    ck_assert(t.of[SPX_EVENT_SCENE] == 1 && t.of[SPX_EVENT_WIND] == 1 && !t.of[SPX_EVENT_LOAD]);
    look(world, 100);
    look(world, 200);
    ck_assert(j.count == 1 && cache_bytes(world) == 0);

    run_held_tasks(&j);
    t = drain(world);
    ck_assert(t.of[SPX_EVENT_LOAD] > 0 && !t.of[SPX_EVENT_VIEW_READY]);
    run_held_tasks(&j);
    tally later = drain(world);
    ck_assert(later.of[SPX_EVENT_DROP] == t.of[SPX_EVENT_LOAD] &&
              later.of[SPX_EVENT_VIEW_READY] == 1);
    ck_assert(!look(world, 200).of[SPX_EVENT_VIEW_READY] && j.count == 0);

    double dirty_m[4];
    succeed(spx_world_patch_objects(world, "{\"hut\":{\"rect\":[190,120,210,130]}}", dirty_m));
    ck_assert(dirty_m[0] < 190 && dirty_m[0] > 150 && !drain(world).of[SPX_EVENT_LOAD]);
    run_held_tasks(&j);
    t = drain(world);
    ck_assert(t.of[SPX_EVENT_LOAD] > 0 && t.of[SPX_EVENT_LOAD] < later.of[SPX_EVENT_LOAD]);
    spx_world_destroy(world);
}
END_TEST

/* With one thread, this takes more than one step. */
static spx_buffer make_wide_pack(void) {
    spx_buffer source = {0};
    const char *rect = strstr(SMALL_SOURCE, "256,256"), *end = strstr(SMALL_SOURCE, "{\"end\"");
    spx_buffer_printf(&source, "%.*s2560,256%.*s", (int)(rect - SMALL_SOURCE), SMALL_SOURCE,
                      (int)(end - rect) - 7, rect + 7);
    for (int x = 1; x < 10; x++) {
        spx_buffer_printf(
            &source, "{\"density\":\"vegetation\",\"tile\":[%d,0],\"value\":\"AQD/Hw==\"}\n", x);
    }
    spx_buffer_add_text(&source, end);
    spx_buffer pack = pack_of(spx_buffer_text(&source));
    spx_buffer_free(&source);
    return pack;
}

TEST(a_long_view_comes_in_steps_from_near_to_far_and_never_blinks) {
    spx_buffer pack = make_wide_pack();
    jobs j = {0};
    spx_world_def_t def = def_of(&pack);
    def.threads = 1;
    def.cache_bytes = 1; /* so that all it knows is in the view */
    def.run_task = hold_task;
    def.user = &j;
    spx_world_t *world;
    succeed(spx_world_create(&def, &world));
    spx_camera_t camera = {sizeof camera,   SPX_CAMERA_PERSPECTIVE, {0, 9, 128}, {99, 0, 128},
                           .fov_y_deg = 90, .far_m = 3000,          .detail = 16};
    succeed(spx_world_set_camera(world, &camera));
    int steps = 0, furthest = -1;
    for (tally t = {0}; !t.of[SPX_EVENT_VIEW_READY]; steps++) {
        run_held_tasks(&j);
        t = drain(world);
        ck_assert(t.furthest > furthest && !t.of[SPX_EVENT_DROP]);
        furthest = t.furthest;
    }
    ck_assert(steps >= 4 && furthest == 159);

    succeed(spx_world_paint(world, "{\"layer\":\"vegetation\",\"value\":0.9,\"fill\":{}}", NULL));
    run_held_tasks(&j);
    tally t = drain(world);
    ck_assert(t.of[SPX_EVENT_LOAD] > 0 && t.furthest < 50 && !t.of[SPX_EVENT_DROP]);

    /* A new camera waits for one more step of the old, and no longer. */
    ck_assert(!look(world, 2500).of[SPX_EVENT_VIEW_READY]);
    for (int i = 0; i < 2; i++) {
        run_held_tasks(&j);
        t = drain(world);
    }
    ck_assert(t.of[SPX_EVENT_VIEW_READY] == 1 && j.count == 0);
    spx_world_destroy(world);
    spx_buffer_free(&pack);
}
END_TEST

/* Takes a world step by step to a camera that gets all its ground as the other kind of bin. No bin
 * may go before the last of those that take its place has come. */
static void change_kind(spx_world_t *world, jobs *j, const spx_camera_t *camera, uint32_t set) {
    bool has_dropped[10] = {0}, has_loaded[10] = {0}, is_ready = false;
    int steps = 0;
    succeed(spx_world_set_camera(world, camera));
    for (; !is_ready; steps++) {
        run_held_tasks(j);
        for (spx_event_t event = {sizeof event, .type = 0}; spx_world_poll(world, &event);) {
            if (event.type == SPX_EVENT_LOAD) {
                expect(event.set == set && !has_dropped[event.far_x], "a late load");
                has_loaded[event.far_x] = true;
            } else if (event.type == SPX_EVENT_DROP) {
                expect(event.set != set && has_loaded[event.far_x], "an early drop");
                has_dropped[event.far_x] = true;
            }
            is_ready |= event.type == SPX_EVENT_VIEW_READY;
        }
    }
    ck_assert(steps > 1 && has_loaded[0] && has_loaded[9]);
}

static spx_camera_t camera_for_far_bins(double x) {
    return (spx_camera_t){sizeof(spx_camera_t),
                          SPX_CAMERA_ORTHOGRAPHIC,
                          {x, 99, 129},
                          {x, 0, 128},
                          .ortho_height_m = 500,
                          .aspect = 6,
                          .sets = 1 << SPX_PLANTS,
                          .far_bins = 1};
}

TEST(ground_is_never_bare_while_it_is_grown_as_the_other_kind_of_bin) {
    spx_buffer pack = make_wide_pack();
    jobs j = {0};
    spx_world_def_t def = def_of(&pack);
    def.threads = 1;
    def.cache_bytes = 1;
    def.run_task = hold_task;
    def.user = &j;
    spx_world_t *world;
    succeed(spx_world_create(&def, &world));
    spx_camera_t camera = camera_for_far_bins(1280);
    for (int round = 0; round < 3; round++) {
        camera.detail = round % 2 ? 16 : 1;
        change_kind(world, &j, &camera, round % 2 ? SPX_PLANTS : SPX_FAR);
    }
    spx_world_destroy(world);
    spx_buffer_free(&pack);
}
END_TEST

TEST(a_camera_that_sees_too_much_is_told_so_while_it_moves) {
    spx_buffer source = {0};
    const char *rect = strstr(SMALL_SOURCE, "256,256");
    spx_buffer_printf(&source, "%.*s4096,4096%s", (int)(rect - SMALL_SOURCE), SMALL_SOURCE,
                      rect + 7);
    spx_buffer pack = pack_of(spx_buffer_text(&source));
    jobs j = {0};
    spx_world_def_t def = def_of(&pack);
    def.run_task = hold_task;
    def.user = &j;
    spx_world_t *world;
    succeed(spx_world_create(&def, &world));
    succeed(spx_world_paint(world, "{\"layer\":\"vegetation\",\"fill\":{}}", NULL));
    int refusals = 0;
    for (int frame = 0; frame < 5; frame++) {
        spx_camera_t camera = {sizeof camera,
                               SPX_CAMERA_ORTHOGRAPHIC,
                               {frame, 99, 1},
                               {frame, 0, 0},
                               .ortho_height_m = 9000};
        succeed(spx_world_set_camera(world, &camera));
        refusals += drain(world).of[SPX_EVENT_VIEW_REFUSED];
        run_held_tasks(&j);
    }
    ck_assert_int_eq(refusals, 1);
    spx_world_destroy(world);
    spx_buffer_free(&pack);
    spx_buffer_free(&source);
}
END_TEST

TEST(the_cache_keeps_to_its_budget_and_what_it_drops_grows_the_same_again) {
    spx_buffer pack = make_pack();
    spx_world_def_t def = def_of(&pack);
    def.cache_bytes = 40000;
    spx_world_t *world;
    succeed(spx_world_create(&def, &world));
    uint64_t first = look(world, 20).hashes, most = 0;
    for (int x = 40; x < 256; x += 20) {
        ck_assert_int_eq(look(world, x).of[SPX_EVENT_VIEW_READY], 1);
        most = SPX_MAX(most, cache_bytes(world));
    }
    ck_assert(most > def.cache_bytes / 2 && most <= def.cache_bytes);
    ck_assert(first && look(world, 20).hashes == first);
    spx_world_destroy(world);
    spx_buffer_free(&pack);
}
END_TEST

TEST(a_world_may_be_destroyed_while_its_own_threads_grow) {
    spx_buffer pack = make_pack();
    spx_world_def_t def = def_of(&pack);
    def.run_task = NULL;
    spx_camera_t camera = camera_at(128);
    camera.ortho_height_m = 400;
    for (int round = 0; round < 20; round++) {
        spx_world_t *world;
        const void *data;
        size_t size = 1;
        succeed(spx_world_create(&def, &world));
        succeed(spx_world_set_camera(world, &camera));
        succeed(round % 2 ? spx_world_get_bin(world, round / 2, 8, SPX_GRASS, 0, &data, &size)
                          : SPX_SUCCESS);
        ck_assert_uint_gt(size, 0);
        spx_world_destroy(world);
    }
    spx_buffer_free(&pack);
}
END_TEST

/* Its blocks do not start where the C library's do, so mixing the two is caught. */
typedef struct heap {
    size_t blocks, bytes;
    int until_failure; /* 0 for never */
} heap;

static void *resize_counted(void *user, void *block, size_t size) {
    enum { HEAD_BYTES = 16 };
    heap *h = user;
    if (size && h->until_failure && --h->until_failure == 0) {
        return NULL;
    }
    size_t *head = block ? (size_t *)((char *)block - HEAD_BYTES) : NULL;
    h->blocks += (size_t)(size > 0) - (block != NULL);
    h->bytes += size - (head ? *head : 0);
    if (!size) {
        free(head);
        return NULL;
    }
    head = realloc(head, HEAD_BYTES + size);
    expect(head, "out of memory");
    *head = size;
    return (char *)head + HEAD_BYTES;
}

static const char DAB[] =
    "{\"layer\":\"vegetation\",\"mode\":\"erase\",\"stroke\":{\"points\":[[60,128]],\"radius\":9}}";

static int32_t count_instance(void *user, const spx_instance_t *instance) {
    (void)instance;
    return ++*(int *)user < 5;
}

/* Makes a call, and again if it says that memory ran out. */
#define twice_at_most(call)                                                                 \
    do {                                                                                    \
        spx_result_t first_ = (call);                                                       \
        expect(first_ == SPX_SUCCESS || first_ == SPX_ERROR_MEMORY, "%s", spx_get_error()); \
        succeed(first_ ? (call) : SPX_SUCCESS);                                             \
    } while (0)

/* The sum of the hashes of what it then sees. */
static uint64_t use_everything(const spx_world_def_t *def) {
    spx_world_t *world;
    const void *data;
    const char *json;
    size_t size;
    int count = 0;
    spx_camera_t camera = camera_at(60);
    twice_at_most(spx_world_create(def, &world));
    twice_at_most(spx_world_paint(world, DAB, NULL));
    twice_at_most(spx_world_read(world, "species/vegetation/bush/0.glb", &data, &size));
    ck_assert_mem_eq(data, "glTF", 4);
    twice_at_most(spx_world_explain(world, 9, 9, &json));
    ck_assert_ptr_nonnull(strstr(json, "vegetation/bush"));
    twice_at_most(
        spx_world_visit_instances(world, (const double[]){0, 0, 9, 9}, 0, count_instance, &count));
    ck_assert_int_eq(count, 5);
    twice_at_most(spx_world_set_camera(world, &camera));
    tally t = drain(world);
    t = t.of[SPX_EVENT_VIEW_READY] ? t : look(world, 60);
    spx_world_destroy(world);
    return t.hashes;
}

static uint64_t use_far_bins(const spx_world_def_t *def) {
    spx_world_t *world;
    spx_camera_t camera = camera_for_far_bins(128);
    twice_at_most(spx_world_create(def, &world));
    twice_at_most(spx_world_set_camera(world, &camera));
    tally t = drain(world);
    if (!t.of[SPX_EVENT_VIEW_READY]) {
        succeed(spx_world_set_camera(world, &camera));
        t = drain(world);
    }
    spx_world_destroy(world);
    return t.hashes;
}

TEST_ROUNDS(all_memory_is_the_callers_and_running_out_of_it_loses_nothing, 2) {
    uint64_t (*use)(const spx_world_def_t *) = _i ? use_far_bins : use_everything;
    spx_buffer pack = make_pack();
    spx_world_def_t def = def_of(&pack);
    heap h = {0};
    spx_set_allocator(resize_counted, &h);
    uint64_t wanted = use(&def);
    int nth = 0;
    while (h.until_failure == 0) {
        h.until_failure = ++nth;
        expect(use(&def) == wanted && h.blocks == 0, "after allocation %d failed", nth);
    }
    ck_assert(wanted != 0 && nth > 100);
    spx_set_allocator(NULL, NULL);
    spx_buffer_free(&pack);
}
END_TEST

TEST(endless_painting_takes_bounded_memory) {
    spx_buffer pack = make_pack();
    spx_world_def_t def = def_of(&pack);
    heap h = {0};
    spx_world_t *world;
    spx_set_allocator(resize_counted, &h);
    succeed(spx_world_create(&def, &world));
    for (int i = 0; i < 1500; i++) {
        char json[160];
        snprintf(json, sizeof json,
                 "{\"layer\":\"vegetation\",\"value\":0.%d,\"stroke\":{\"points\":[[%d,%d]],"
                 "\"radius\":9}}",
                 i % 9 + 1, i % 251, i % 241);
        succeed(spx_world_paint(world, json, NULL));
    }
    ck_assert_uint_lt(h.bytes, 5 << 20); /* the tiles that it has made come to over 20 MiB */
    ck_assert_int_gt(look(world, 60).of[SPX_EVENT_LOAD], 0);
    spx_world_destroy(world);
    spx_set_allocator(NULL, NULL);
    spx_buffer_free(&pack);
}
END_TEST

TEST(a_damaged_cut_off_or_newer_pack_is_refused_with_the_cause) {
    spx_buffer pack = make_pack();
    spx_world_def_t def = def_of(&pack);
    spx_world_t *world;
    for (def.data_size = 0; def.data_size < pack.size; def.data_size += 1 + def.data_size / 50) {
        assert_refused(spx_world_create(&def, &world), SPX_ERROR_DATA, "cut off");
    }
    def.data_size = pack.size;
    for (size_t at = SPX_ARCHIVE_CHECKSUM_AT; at < pack.size; at += 1 + at / 50) {
        pack.data[at] ^= 4;
        assert_refused(spx_world_create(&def, &world), SPX_ERROR_DATA, "checksum");
        pack.data[at] ^= 4;
    }
    spx_store_u64(pack.data + SPX_ARCHIVE_VERSION_AT, SPX_ARCHIVE_VERSION + 1);
    assert_refused(spx_world_create(&def, &world), SPX_ERROR_DATA, "newer");
    pack.data[4] = '\n';
    assert_refused(spx_world_create(&def, &world), SPX_ERROR_DATA, "line ends");
    def.data = SMALL_SOURCE;
    def.data_size = sizeof SMALL_SOURCE;
    assert_refused(spx_world_create(&def, &world), SPX_ERROR_DATA, "not a pack");
    def.path = VECTORS "/nonesuch.spx";
    assert_refused(spx_world_create(&def, &world), SPX_ERROR_ARGUMENT, "either");
    def.data = NULL;
    assert_refused(spx_world_create(&def, &world), SPX_ERROR_SYSTEM, "nonesuch.spx");
    ck_assert_ptr_null(world);
    spx_buffer_free(&pack);
}
END_TEST

TEST(bad_calls_are_refused_and_change_nothing) {
    spx_buffer pack = make_pack();
    spx_world_def_t def = def_of(&pack);
    spx_world_t *world;
    const void *data;
    const char *json;
    size_t size;
    succeed(spx_world_create(&def, &world));
    look(world, 60);
    assert_refused(spx_world_paint(world,
                                   "[{\"layer\":\"vegetation\",\"mode\":\"erase\",\"stroke\":{"
                                   "\"id\":\"a\",\"points\":[[60,128]],\"radius\":9}}]",
                                   NULL),
                   SPX_ERROR_ARGUMENT, "/0/stroke/id");
    assert_refused(spx_world_paint(world, "{", NULL), SPX_ERROR_ARGUMENT, "JSON");
    assert_refused(spx_world_read(world, "species/a/b/0.glb", &data, &size), SPX_ERROR_ARGUMENT,
                   "no file");
    assert_refused(spx_world_get_bin(world, INT32_MAX, 0, 0, 0, &data, &size), SPX_ERROR_ARGUMENT,
                   "no such bin");
    assert_refused(spx_world_explain(world, NAN, 0, &json), SPX_ERROR_ARGUMENT, "point");
    assert_refused(
        spx_world_visit_instances(world, (const double[]){0, 0, NAN, 9}, 0, count_instance, NULL),
        SPX_ERROR_ARGUMENT, "rect");
    ck_assert_int_eq(drain(world).of[SPX_EVENT_LOAD], 0);
    spx_world_destroy(world);
    spx_buffer_free(&pack);
}
END_TEST

TEST(queries_refuse_bad_input_survive_lack_of_memory_and_fill_an_older_array) {
    spx_buffer pack = make_pack();
    spx_world_def_t def = def_of(&pack);
    spx_world_t *world;
    succeed(spx_world_create(&def, &world));
    spx_buffer_free(&pack);

    struct {
        uint32_t size, met;
        double position_m[3];
    } older[2] = {{.size = sizeof *older}};
    double rays_m[12] = {5, 3, 5, 5, -3, 5, 5, 3, 5, 9, 3, 5};
    succeed_at_last(spx_world_cast_rays(world, rays_m, 2, 0, (spx_hit_t *)older), true);
    ck_assert(older[0].met == SPX_RAY_TERRAIN && older[0].position_m[1] == 0);
    ck_assert(older[1].size == sizeof *older && !older[1].met && older[1].position_m[0] == 9);
    spx_cover_t cover = {.size = sizeof cover};
    succeed_at_last(spx_world_get_cover(world, (double[]){5, NAN, 5, 1}, 1, &cover), true);

    rays_m[10] = NAN;
    assert_refused(spx_world_cast_rays(world, rays_m, 2, 0, (spx_hit_t *)older), SPX_ERROR_ARGUMENT,
                   "Ray 1");
    assert_refused(spx_world_get_cover(world, (double[]){5, 0, 5, -1}, 1, &cover),
                   SPX_ERROR_ARGUMENT, "Point 0");
    spx_world_destroy(world);
}
END_TEST

TEST(the_ground_comes_at_last_when_memory_is_short) {
    spx_buffer pack = make_pack();
    spx_world_def_t def = def_of(&pack);
    spx_world_t *world;
    succeed(spx_world_create(&def, &world));
    succeed(spx_world_patch_objects(world, "{\"pad\": {\"rect\": [1.5, 1, 6, 6]}}", NULL));
    const double near[] = {0, 0, 8, 8}, far[] = {99, 99, 200, 200};
    const char *json;
    succeed_at_last(spx_world_list_clearings(world, near, &json), true);
    ck_assert_msg(strstr(json, "\"pad\"") && strstr(json, "1.5"), "%s", json);
    succeed(spx_world_list_clearings(world, far, &json));
    ck_assert_str_eq(json, "[]");

    uint8_t texels[2][4 * 4 * 3];
    succeed(spx_world_get_ground_colors(world, 0, 0, 8, 4, texels[0]));
    succeed_at_last(spx_world_get_ground_colors(world, 0, 0, 8, 4, texels[1]), true);
    ck_assert_mem_eq(texels[0], texels[1], sizeof *texels);
    succeed(spx_world_get_ground_colors(world, -262144, -262144, 524288, 4, texels[1]));
    ck_assert_mem_ne(texels[0], texels[1], sizeof *texels);

    float heights_m[] = {1, 1, 1, 1, 1, 1, 1};
    succeed(spx_world_get_heights(world, near, 3, 2, heights_m));
    ck_assert(heights_m[0] == 0 && heights_m[5] == 0 && heights_m[6] == 1);
    spx_world_destroy(world);
    spx_buffer_free(&pack);
}
END_TEST
