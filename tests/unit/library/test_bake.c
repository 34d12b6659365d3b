/* Cameras, and bakes that are held in memory. tests/api compares real ones with the server. */
#include <stdio.h>

#include "core/base/hash.h"
#include "support.h"

static const char REGION[] =
    "{\"bins\":[{\"x\":0,\"z\":0,\"set\":\"grass\",\"bounds\":[0,0,0,32,1,32],"
    "\"counts\":[800,400,200,100,50,25,13,7],\"files\":[{\"lod\":0,\"hash\":\"00000000000000a0\"},"
    "{\"lod\":3,\"hash\":\"00000000000000a3\"}]},"
    "{\"x\":0,\"z\":0,\"set\":\"plants\",\"bounds\":[0,0,0,32,9,32],\"counts\":[9,9,4,0,0,0,0,0],"
    "\"files\":[{\"lod\":0,\"hash\":\"00000000000000b0\"},{\"lod\":2,\"hash\":\"00000000000000b2\"}"
    "]"
    "}]}";

typedef struct archive {
    const void *index, *region;
    size_t index_size, region_size;
    int region_reads;
} archive;

static const void *read_archive(void *user, const char *path, size_t *out_size) {
    archive *a = user;
    bool is_index = strcmp(path, "bake.json") == 0;
    a->region_reads += !is_index;
    *out_size = is_index ? a->index_size : a->region_size;
    return is_index ? a->index : a->region;
}

/* One region is at the origin, one is bare, and one is 10 km away and damaged. */
static archive archive_of(const void *region, size_t size) {
    static char index[512];
    int length = snprintf(
        index, sizeof index,
        "{\"format\":\"spinifex-bake\",\"version\":1,\"bin_size\":32,\"scene\":"
        "\"00000000000000c0\","
        "\"wind\":\"00000000000000d0\",\"regions\":[{\"bounds\":[0,0,0,32,9,32],\"hash\":\"%s\"},"
        "{\"bounds\":null},{\"bounds\":[9999,0,0,10001,9,32],\"hash\":\"00000000000000e0\"}]}",
        spx_hash_hex(spx_hash_bytes(region, size)).text);
    return (archive){index, region, (size_t)length, size, 0};
}

static spx_result_t open_archive(archive *a, spx_bake_t **out) {
    spx_bake_def_t def = {.size = sizeof def, .read = read_archive, .user = a};
    return spx_bake_create(&def, out);
}

static spx_camera_t looking_down(double x, double height_m) {
    return (spx_camera_t){.size = sizeof(spx_camera_t),
                          .type = SPX_CAMERA_ORTHOGRAPHIC,
                          .position_m = {x, 100, 16},
                          .target_m = {x, 0, 16},
                          .ortho_height_m = height_m};
}

static void assert_load(spx_view_t *view, uint32_t lod, uint32_t count, const char *path) {
    spx_event_t event = {.size = sizeof event};
    ck_assert(spx_view_poll(view, &event) && event.type == SPX_EVENT_LOAD);
    ck_assert(event.lod == lod && event.count == count);
    ck_assert_str_eq(event.path, path);
}

TEST(each_level_has_the_last_file_before_it_and_only_regions_in_culling_are_read) {
    archive a = archive_of(REGION, strlen(REGION));
    spx_bake_t *bake;
    spx_view_t *view;
    succeed(open_archive(&a, &bake));
    succeed(spx_view_create(&view));
    spx_camera_t camera = looking_down(16, 100);
    succeed(spx_bake_cull(bake, &camera, view));
    assert_load(view, 1, 9, "data/00/00000000000000b0.bin");
    assert_load(view, 2, 200, "data/00/00000000000000a0.bin");
    camera = looking_down(16, 1000);
    succeed(spx_bake_cull(bake, &camera, view));
    ck_assert_int_eq(a.region_reads, 1);

    camera = looking_down(10000, 100);
    assert_refused(spx_bake_cull(bake, &camera, view), SPX_ERROR_DATA, "e0.json does not have");
    assert_load(view, 2, 4, "data/00/00000000000000b2.bin");
    assert_load(view, 7, 7, "data/00/00000000000000a3.bin");
    spx_view_destroy(view);
    spx_bake_destroy(bake);
}
END_TEST

TEST(lack_of_memory_leaves_a_bake_and_its_view_as_they_were) {
    archive a = archive_of(REGION, strlen(REGION));
    spx_bake_t *bake;
    spx_view_t *view;
    spx_event_t event = {.size = sizeof event};
    spx_camera_t camera = looking_down(16, 100);
    char request[SPX_REQUEST_SIZE];
    succeed_at_last(spx_camera_get_request(&camera, request, sizeof request), true);
    succeed_at_last(open_archive(&a, &bake), !bake);
    succeed_at_last(spx_view_create(&view), !view);
    succeed_at_last(spx_bake_cull(bake, &camera, view), !spx_view_poll(view, &event));
    assert_load(view, 1, 9, "data/00/00000000000000b0.bin");
    assert_load(view, 2, 200, "data/00/00000000000000a0.bin");
    spx_view_destroy(view);
    spx_bake_destroy(bake);
}
END_TEST

TEST(no_path_leads_out_of_a_bake) {
    archive a = archive_of(REGION, strlen(REGION));
    spx_bake_t *bake;
    succeed(open_archive(&a, &bake));
    const char *paths[] = {"", "../bake.json", "data/../00000000000000a0.bin",
                           "data/00/00000000000000a0./../x"};
    for (size_t i = 0; i < SPX_COUNT(paths); i++) {
        const void *data;
        size_t size;
        assert_refused(spx_bake_read(bake, paths[i], &data, &size), SPX_ERROR_ARGUMENT,
                       "not a path");
    }
    ck_assert_int_eq(a.region_reads, 0);
    spx_bake_destroy(bake);
}
END_TEST

TEST(what_is_not_a_bake_is_named) {
    spx_bake_t *bake;
    spx_bake_def_t def = {.size = sizeof def};
    assert_refused(spx_bake_create(&def, &bake), SPX_ERROR_ARGUMENT, "'folder'");
    def.folder = VECTORS;
    assert_refused(spx_bake_create(&def, &bake), SPX_ERROR_SYSTEM, "bake.json: No such file");
    const char newer[] = "{\"format\":\"spinifex-bake\",\"version\":2}";
    archive a = {.index = newer, .index_size = strlen(newer)};
    assert_refused(open_archive(&a, &bake), SPX_ERROR_DATA, "version 2");
    ck_assert_ptr_null(bake);
}
END_TEST

static spx_result_t cull_archive(archive a) {
    spx_bake_t *bake;
    spx_view_t *view;
    spx_camera_t camera = looking_down(16, 100);
    camera.budget = 20;
    succeed(spx_view_create(&view));
    spx_result_t result = open_archive(&a, &bake);
    result = result ? result : spx_bake_cull(bake, &camera, view);
    spx_event_t event = {.size = sizeof event};
    while (spx_view_poll(view, &event)) {
        expect(event.type != SPX_EVENT_LOAD || (event.count && event.lod < 8), "a wrong load");
    }
    spx_view_destroy(view);
    spx_bake_destroy(bake);
    return result;
}

static spx_result_t read_index(const uint8_t *data, size_t size) {
    return cull_archive((archive){data, REGION, size, strlen(REGION), 0});
}

/* The index has the hash of the damaged bytes, so that they reach the parser. */
static spx_result_t read_region(const uint8_t *data, size_t size) {
    return cull_archive(archive_of(data, size));
}

TEST(damaged_indexes_and_regions_are_refused_or_safe) {
    archive a = archive_of(REGION, strlen(REGION));
    try_damage(a.index, a.index_size, 3000, read_index);
    try_damage(REGION, strlen(REGION), 3000, read_region);
}
END_TEST

TEST(older_and_newer_cameras_are_read_as_far_as_both_sides_know) {
    struct {
        spx_camera_t known;
        double added;
    } camera = {looking_down(1.5, 60), 5};
    camera.known.budget = 77;
    char request[SPX_REQUEST_SIZE];
    camera.known.size = sizeof camera;
    succeed(spx_camera_get_request(&camera.known, request, sizeof request));
    ck_assert(strstr(request, "[1.5,100,16]") && strstr(request, "\"budget\":77"));
    camera.known.size = offsetof(spx_camera_t, aspect);
    succeed(spx_camera_get_request(&camera.known, request, sizeof request));
    ck_assert(strstr(request, "\"ortho_height\":60") && !strstr(request, "budget"));
}
END_TEST

TEST(a_bad_camera_is_named) {
    char request[SPX_REQUEST_SIZE];
    spx_camera_t cameras[5];
    for (size_t i = 0; i < SPX_COUNT(cameras); i++) {
        cameras[i] = looking_down(0, 60);
    }
    cameras[0].type = SPX_CAMERA_PERSPECTIVE;
    cameras[1].type = SPX_CAMERA_MATRIX_D3D;
    cameras[2].type = 9;
    cameras[3].position_m[1] = NAN;
    cameras[4].size = 0;
    const char *words[] = {"'fov_y' is 0", "singular", "type is 9", "position/1 is not", "'size'"};
    for (size_t i = 0; i < SPX_COUNT(cameras); i++) {
        assert_refused(spx_camera_get_request(&cameras[i], request, sizeof request),
                       SPX_ERROR_ARGUMENT, words[i]);
    }
}
END_TEST

TEST(a_cull_asks_for_every_file_that_it_lacks) {
    archive a = archive_of(REGION, strlen(REGION));
    a.region = NULL;
    spx_bake_t *bake;
    spx_view_t *view;
    succeed(open_archive(&a, &bake));
    succeed(spx_view_create(&view));
    spx_camera_t camera = looking_down(5000, 20000);
    assert_refused(spx_bake_cull(bake, &camera, view), SPX_ERROR_SYSTEM, "has no data/");
    ck_assert_int_eq(a.region_reads, 2);
    a.region = REGION;
    camera = looking_down(16, 100);
    succeed(spx_bake_cull(bake, &camera, view));
    assert_load(view, 1, 9, "data/00/00000000000000b0.bin");
    spx_view_destroy(view);
    spx_bake_destroy(bake);
}
END_TEST
