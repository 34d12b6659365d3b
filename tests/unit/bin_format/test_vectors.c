/* The published vectors are frozen: if these tests fail, released clients break. */
#include <stdio.h>
#include <stdlib.h>

#include "core/base/hash.h"
#include "core/base/json_read.h"
#include "core/bin_format/bin.h"
#include "core/bin_format/bundle.h"
#include "harness.h"

#define VECTORS SPX_SOURCE_DIR "/proto/vectors"

static spx_bin open_bin(const spx_bytes *bytes) {
    spx_problem problem = {0};
    spx_bin bin = {0};
    assert_ok(spx_bin_open(bytes->data, bytes->size, &bin, &problem), &problem);
    return bin;
}

static void assert_number(const spx_json *object, const char *key, double value) {
    ck_assert_msg(spx_json_number(spx_json_need(object, key), -1e9, 1e9, NAN) == value, "%s", key);
}

static void assert_text(const spx_json *object, const char *key, const char *text) {
    ck_assert_str_eq(spx_json_string(spx_json_need(object, key), 200, ""), text);
}

static void assert_floats(const spx_json *object, const char *key, const float *values,
                          size_t count) {
    double want[16] = {0};
    ck_assert(spx_json_numbers(spx_json_need(object, key), count, -1e9, 1e9, want));
    for (size_t i = 0; i < count; i++) {
        ck_assert_double_eq_tol(values[i], want[i], 1e-6);
    }
}

static void assert_header(const spx_json *json, const spx_bin *bin) {
    assert_number(json, "version", SPX_BIN_VERSION);
    assert_number(json, "stride", SPX_RECORD_BYTES);
    assert_text(json, "format", spx_words_at(SPX_BIN_FORMATS, (int)bin->header.format).text);
    assert_text(json, "set", spx_words_at(SPX_SETS, (int)bin->header.set).text);
    assert_number(json, "lod", bin->header.lod);
    assert_number(json, "x", bin->header.x);
    assert_number(json, "z", bin->header.z);
    assert_number(json, "bin_size", bin->header.size_m);
    assert_number(json, "count", bin->header.count);
    assert_number(json, "records_offset", (double)(bin->records - bin->data));
    assert_floats(json, "bounds", bin->header.bounds, 6);
}

static void assert_record(const spx_json *json, const spx_bin *bin, const char *key) {
    spx_record r = spx_record_load(bin->records + json->index * SPX_RECORD_BYTES);
    const double fields[] = {r.x, r.z, r.y_m, r.yaw, r.scale, r.up_x, r.up_z, r.vigour, r.phase};
    for (int i = 0; i < (int)SPX_COUNT(fields); i++) {
        assert_number(json, spx_words_at("x z y yaw scale up_x up_z vigour phase", i).text,
                      fields[i]);
    }
    int x = bin->header.x * (int)bin->header.size_m * 1024 + r.x;
    int z = bin->header.z * (int)bin->header.size_m * 1024 + r.z;
    char id[200];
    snprintf(id, sizeof id, "%s~%d~%d", key, x, z);
    id[strcspn(id, "/")] = '~';
    assert_text(json, "id", id);
    assert_floats(json, "position", (const float[]){x / 1024.0f, r.y_m, z / 1024.0f}, 3);
    float matrix[16];
    spx_record_matrix(r, matrix);
    assert_floats(json, "mat3x4", matrix, 16);
}

TEST(the_buffer_decodes_to_the_published_values) {
    spx_bytes *bytes = read_test_hex(VECTORS, "bin.hex");
    spx_bin bin = open_bin(bytes);
    spx_buffer text = read_test_file(VECTORS, "bin.json");
    spx_problem problem = {0};
    spx_json json;
    assert_ok(spx_json_parse(text.data, text.size, &json, &problem), &problem);
    assert_number(&json, "bytes", (double)bytes->size);
    assert_text(&json, "hash", spx_hash_hex(spx_hash_bytes(bytes->data, bytes->size)).text);
    assert_header(&json, &bin);
    spx_json batches = spx_json_need(&json, "batches");
    spx_json records = spx_json_need(&json, "records");
    ck_assert_uint_eq(spx_json_array(batches, 1, 99), bin.header.batch_count);
    ck_assert_uint_eq(spx_json_array(records, 1, 99), bin.header.count);
    spx_json record = spx_json_first(&records);
    SPX_JSON_EACH (item, &batches) {
        spx_batch batch = spx_bin_batch(&bin, (uint32_t)item.index);
        assert_text(&item, "key", batch.key);
        assert_number(&item, "variant", batch.variant);
        assert_number(&item, "first", batch.first);
        assert_number(&item, "count", batch.count);
        for (uint32_t i = 0; i < batch.count; i++, record = spx_json_next(record)) {
            assert_record(&record, &bin, batch.key);
        }
    }
    assert_ok(spx_json_status(json), &problem);
    spx_json_free(&json);
    spx_buffer_free(&text);
    spx_release(bytes);
}

static void assert_same(const spx_bytes *a, const spx_bytes *b) {
    ck_assert_uint_eq(a->size, b->size);
    ck_assert_mem_eq(a->data, b->data, a->size);
}

TEST(the_writers_give_the_published_bytes) {
    spx_bytes *published = read_test_hex(VECTORS, "bin.hex");
    spx_bin bin = open_bin(published);
    ck_assert_uint_eq(bin.header.batch_count, 3);
    const spx_batch batches[] = {spx_bin_batch(&bin, 0), spx_bin_batch(&bin, 1),
                                 spx_bin_batch(&bin, 2)};
    uint8_t *records = NULL;
    spx_bytes *full = spx_bin_new(&bin.header, batches, &records);
    ck_assert(full);
    memcpy(records, bin.records, bin.header.count * SPX_RECORD_BYTES);
    assert_same(full, published);

    spx_bin_header bare = {.z = -1, .size_m = 32, .set = SPX_SET_GRASS};
    spx_bytes *empty = spx_bin_new(&bare, NULL, &records);
    ck_assert(empty);
    const uint64_t hashes[] = {spx_hash_bytes(full->data, full->size),
                               spx_hash_bytes(empty->data, empty->size)};
    spx_bytes *bundle = spx_bundle_new((const spx_bytes *[]){full, empty}, hashes, 2);
    ck_assert(bundle);
    spx_bytes *published_bundle = read_test_hex(VECTORS, "bundle.hex");
    assert_same(bundle, published_bundle);

    spx_release(published_bundle);
    spx_release(bundle);
    spx_release(empty);
    spx_release(full);
    spx_release(published);
}
