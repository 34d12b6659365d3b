/* What a game reads through libspinifex. An input is an instance buffer, a bundle, or else three
 * parts with a NUL between: a manifest or a bake's index, a region, and a spx_camera_t.
 * Hashes are mended here, or no mutation would get past them. */
#include <spinifex/spinifex.h>

#include "core/base/exact.h"
#include "core/base/hash.h"
#include "core/base/json_syntax.h"
#include "core/bin_format/bin.h"
#include "fuzz.h"

/* In an index, this stands for the region's hash. */
#define REGION_HASH "0123456789abcdef"

static bool succeeds(spx_result_t result) {
    expect(result == SPX_SUCCESS || strchr(spx_get_error(), ' '), "a refusal has no message");
    expect(result != SPX_ERROR_MEMORY, "bad input is blamed on memory");
    return result == SPX_SUCCESS;
}

#define expect_success(call) expect((call) == SPX_SUCCESS, "%s: %s", #call, spx_get_error())

/* ---- Buffers and bundles ---- */

static void check_instances(const spx_buffer_t *buffer) {
    spx_buffer_info_t info = {.size = sizeof info};
    expect_success(spx_buffer_get_info(buffer, &info));
    fuzz_expect_finite("the bounds", info.bounds_m, SPX_COUNT(info.bounds_m));
    uint32_t next = 0;
    for (uint32_t i = 0; i < info.batch_count; i++) {
        spx_batch_t batch = {.size = sizeof batch};
        expect_success(spx_buffer_get_batch(buffer, i, &batch));
        expect(batch.first == next && strlen(batch.species) < SPX_ID_SIZE, "a batch is unsound");
        next += batch.count;
    }
    expect(next == info.count, "the batches hold %u of %u instances", next, info.count);
    for (uint32_t i = 0; i < info.count; i++) {
        float matrix[SPX_MATRIX_FLOATS];
        char id[SPX_ID_SIZE];
        expect_success(spx_buffer_get_matrices(buffer, i, 1, (double[]){1, 2, 3}, matrix));
        fuzz_expect_finite("a matrix", matrix, SPX_COUNT(matrix));
        expect_success(spx_buffer_get_id(buffer, i, id, sizeof id));
    }
}

static void check_buffer(fuzz_bytes bytes) {
    uint8_t *data = fuzz_copy(bytes);
    spx_problem problem = {0};
    spx_bin bin;
    if (fuzz_accepts(spx_bin_open(data, bytes.size, &bin, &problem), &problem) &&
        bin.header.format == SPX_BIN_PACKED) {
        spx_bytes *wide = spx_bin_expand(&bin);
        expect(wide, "out of memory");
        expect_ok(spx_bin_open(wide->data, wide->size, &bin, &problem), &problem);
        spx_release(wide);
    }
    for (uint32_t lod = 0; lod <= SPX_MAX_LOD; lod += 3) {
        spx_buffer_t *buffer = NULL;
        if (succeeds(spx_buffer_create(data, bytes.size, lod, &buffer))) {
            expect(!problem.code, "libspinifex takes what wire refuses: %s", problem.detail);
            check_instances(buffer);
        }
        spx_buffer_destroy(buffer);
    }
    spx_free(data);
}

static void check_bundle(fuzz_bytes bytes) {
    enum { TABLE_AT = 16, ENTRY_BYTES = 16 };
    uint8_t *data = fuzz_copy(bytes);
    uint32_t count = 0;
    succeeds(spx_bundle_get_count(data, bytes.size, &count));
    for (uint32_t i = 0; i < SPX_MIN(count, 4u); i++) {
        uint8_t *entry = data + TABLE_AT + i * ENTRY_BYTES;
        size_t offset = spx_load_u32(entry), size = spx_load_u32(entry + 4);
        if (offset + size <= bytes.size && entry[8] == 0) {
            spx_store_u64(entry + 8, spx_hash_bytes(data + offset, size));
        }
        if (succeeds(spx_bundle_find(data, bytes.size, i, &offset, &size))) {
            check_buffer((fuzz_bytes){data + offset, size});
        }
    }
    spx_free(data);
}

/* ---- Manifests and bakes ---- */

typedef struct folder {
    fuzz_bytes index, region;
} folder;

static const void *read_file(void *user, const char *path, size_t *out_size) {
    const folder *files = user;
    const fuzz_bytes *file = strcmp(path, "bake.json") == 0 ? &files->index : &files->region;
    *out_size = file->size;
    return file->data;
}

/* A drop is of a slot that is held, and slots stay below the most bins ever held. */
static void follow(spx_view_t *view, bool held[static 1024]) {
    for (spx_event_t event = {.size = sizeof event}; spx_view_poll(view, &event);) {
        if (event.type == SPX_EVENT_VIEW_READY || event.slot >= 1024) {
            continue;
        }
        expect(event.type == SPX_EVENT_LOAD ? event.path && event.lod <= SPX_MAX_LOD
                                            : held[event.slot],
               "the event %u for slot %u is unsound", event.type, event.slot);
        held[event.slot] = event.type == SPX_EVENT_LOAD;
    }
}

static spx_camera_t camera_of(fuzz_bytes bytes) {
    spx_camera_t camera = {.position_m = {0, 9, 40}, .fov_y_deg = 60};
    memcpy(&camera, bytes.data, SPX_MIN(bytes.size, sizeof camera));
    camera.size = sizeof camera;
    char request[SPX_REQUEST_SIZE];
    spx_problem problem = {0};
    if (succeeds(spx_camera_get_request(&camera, request, sizeof request))) {
        expect_ok(spx_json_check_syntax(request, strlen(request), &problem), &problem);
    }
    return camera;
}

static void check_documents(fuzz_bytes input) {
    folder files;
    files.index = fuzz_take(&input, '\0');
    files.region = fuzz_take(&input, '\0');
    spx_camera_t cameras[] = {camera_of(input), camera_of((fuzz_bytes){input.data, 0})};
    uint8_t *index = fuzz_copy(files.index), *region = fuzz_copy(files.region);
    spx_hex hash = spx_hash_hex(spx_hash_bytes(region, files.region.size));
    for (size_t at = 0, length = strlen(REGION_HASH); at + length <= files.index.size; at++) {
        if (index[at] == '0' && memcmp(index + at, REGION_HASH, length) == 0) {
            memcpy(index + at, hash.text, length);
        }
    }
    files.index.data = index;
    files.region.data = region;

    bool held[1024] = {0};
    spx_view_t *view;
    expect_success(spx_view_create(&view));
    spx_bake_def_t def = {.size = sizeof def, .read = read_file, .user = &files};
    spx_bake_t *bake = NULL;
    bool is_bake = succeeds(spx_bake_create(&def, &bake));
    for (size_t i = 0; i < SPX_COUNT(cameras); i++) {
        const fuzz_bytes *manifest = i ? &files.region : &files.index;
        succeeds(is_bake ? spx_bake_cull(bake, &cameras[i], view)
                         : spx_view_set_manifest(view, manifest->data, manifest->size));
        follow(view, held);
    }
    spx_bake_destroy(bake);
    spx_view_destroy(view);
    spx_free(index);
    spx_free(region);
}

void fuzz_one(fuzz_bytes input) {
    if (input.size >= 4 && memcmp(input.data, "SPXM", 4) == 0) {
        check_bundle(input);
    } else if (input.size && input.data[0] == '{') {
        check_documents(input);
    } else {
        check_buffer(input);
    }
}
