#include <spng.h>
#include <stdlib.h>

#include "assets/images/png.h"
#include "images.h"

enum { MAX_SIDE = 19, HEADER_END = 33 };

static const struct {
    uint8_t color_type, channels, depth;
} kinds[] = {{0, 1, 1}, {0, 1, 2},  {0, 1, 4},  {0, 1, 8}, {0, 1, 16},
             {2, 3, 8}, {2, 3, 16}, {3, 1, 1},  {3, 1, 2}, {3, 1, 4},
             {3, 1, 8}, {4, 2, 8},  {4, 2, 16}, {6, 4, 8}, {6, 4, 16}};

/* With a gamma far from 1, and a palette whose red falls as its index rises. */
static spx_buffer write_png(struct spng_ihdr header, const uint8_t *bytes, size_t size) {
    spng_ctx *png = spng_ctx_new(SPNG_CTX_ENCODER);
    ck_assert(!spng_set_option(png, SPNG_ENCODE_TO_BUFFER, 1) && !spng_set_ihdr(png, &header) &&
              !spng_set_gama(png, 0.25));
    if (header.color_type == SPNG_COLOR_TYPE_INDEXED) {
        struct spng_plte palette = {.n_entries = 1u << header.bit_depth};
        for (uint32_t i = 0; i < palette.n_entries; i++) {
            palette.entries[i].red = (uint8_t)(255 - i);
        }
        ck_assert(!spng_set_plte(png, &palette));
    }
    ck_assert(!spng_encode_image(png, bytes, size, SPNG_FMT_RAW, SPNG_ENCODE_FINALIZE));
    int error;
    void *data = spng_get_png_buffer(png, &size, &error);
    spx_buffer file = {0};
    spx_buffer_add(&file, data, size);
    free(data);
    spng_ctx_free(png);
    return file;
}

static unsigned bits_at(const uint8_t *row, size_t first, size_t count) {
    unsigned value = 0;
    for (size_t bit = first; bit < first + count; bit++) {
        value = value << 1 | (row[bit / 8] >> (7 - bit % 8) & 1);
    }
    return value;
}

TEST_ROUNDS(the_first_channel_of_any_kind_spans_the_range, SPX_COUNT(kinds)) {
    test_random random = {(uint64_t)_i};
    size_t depth = kinds[_i].depth, pixel_bits = depth * kinds[_i].channels;
    for (int round = 0; round < 20; round++) {
        struct spng_ihdr header = {.bit_depth = kinds[_i].depth,
                                   .color_type = kinds[_i].color_type,
                                   .interlace_method = round % 2};
        header.width = 1 + random_below(&random, MAX_SIDE);
        header.height = 1 + random_below(&random, MAX_SIDE);
        size_t row_bytes = (header.width * pixel_bits + 7) / 8;
        uint8_t bytes[MAX_SIDE * MAX_SIDE * 8];
        for (size_t i = 0; i < sizeof bytes; i++) {
            bytes[i] = (uint8_t)random_bits(&random);
        }
        float samples[MAX_SIDE * MAX_SIDE];
        for (size_t i = 0; i < header.width * header.height; i++) {
            unsigned value =
                bits_at(bytes + i / header.width * row_bytes, i % header.width * pixel_bits, depth);
            value = header.color_type == SPNG_COLOR_TYPE_INDEXED
                        ? (255 - value) * 257
                        : value * (65535 / ((1u << depth) - 1));
            samples[i] = (float)value;
        }
        spx_buffer file = write_png(header, bytes, row_bytes * header.height);
        assert_samples(decode(file.data, file.size, DETECT), header.width, header.height, samples);
        spx_buffer_free(&file);
    }
}

static spx_buffer small_png(void) {
    return encode(AS(PNG, .width = 3, .height = 2), (float[]){1, 2, 3, 4, 5, 60000});
}

TEST(no_changed_bit_goes_unnoticed) {
    spx_buffer file = small_png();
    /* The last 12 bytes are the end mark, which holds no samples. */
    for (size_t bit = 0; bit < (file.size - 12) * 8; bit++) {
        file.data[bit / 8] ^= 1 << bit % 8;
        spx_problem problem = {0};
        spx_image image;
        expect(try_decode(file.data, file.size, AS(PNG), &image, &problem), "bit %zu", bit);
        file.data[bit / 8] ^= 1 << bit % 8;
    }
    spx_buffer_free(&file);
}

static void store_big_endian(uint8_t *at, uint32_t value) {
    for (int i = 0; i < 4; i++) {
        at[i] = (uint8_t)(value >> (24 - 8 * i));
    }
}

/* Gives a chunk its length and checksum. */
static void seal(uint8_t *chunk, size_t size) {
    store_big_endian(chunk, (uint32_t)size - 12);
    uint32_t crc = UINT32_MAX;
    for (size_t i = 4; i < size - 4; i++) {
        crc ^= chunk[i];
        for (int bit = 0; bit < 8; bit++) {
            crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
        }
    }
    store_big_endian(chunk + size - 4, ~crc);
}

static void claim_side(spx_buffer *file, uint32_t side) {
    store_big_endian(file->data + 16, side);
    store_big_endian(file->data + 20, side);
    seal(file->data + 8, HEADER_END - 8);
}

/* libspng stops at a thousand of these, so it cannot have seen them. */
TEST(metadata_is_passed_over_unread) {
    uint8_t text[] = "sizetEXtkey\0value.crc";
    seal(text, sizeof text - 1);
    spx_buffer plain = small_png(), file = {0};
    spx_buffer_add(&file, plain.data, HEADER_END);
    for (int i = 0; i < 5000; i++) {
        spx_buffer_add(&file, text, sizeof text - 1);
    }
    spx_buffer_add(&file, plain.data + HEADER_END, plain.size - HEADER_END);
    assert_samples(decode(file.data, file.size, DETECT), 3, 2, (float[]){1, 2, 3, 4, 5, 60000});
    spx_rgba texture;
    spx_png_decode_rgba(file.data, file.size, 6, &texture);
    ck_assert_uint_eq(texture.width, 3);
    spx_free(texture.texels);
    spx_buffer_free(&plain);
    spx_buffer_free(&file);
}

TEST(a_small_file_that_claims_a_great_size_is_refused_up_front) {
    spx_buffer file = small_png();
    claim_side(&file, 16385);
    assert_refused(file.data, file.size, DETECT, SPX_ERR_INVALID_IMAGE, "cannot hold 16385 x");
    claim_side(&file, 16386);
    assert_refused(file.data, file.size, DETECT, SPX_ERR_LIMIT_EXCEEDED, "image_side");
    spx_buffer_free(&file);
}

TEST(a_blank_image_is_not_mistaken_for_a_short_one) {
    enum { SIDE = 1500 };
    static uint8_t blank[SIDE * SIDE];
    spx_buffer file =
        write_png((struct spng_ihdr){SIDE, SIDE, .bit_depth = 8}, blank, sizeof blank);
    ck_assert_uint_lt(file.size, sizeof blank / 900);
    spx_free(decode(file.data, file.size, DETECT).samples);
    spx_buffer_free(&file);
}

TEST(a_file_sent_as_text_is_told_so) {
    assert_refused("\x89PNG\x1a\0\0\0IHDR\0\0\0\1\0\0\0\1\x08\0\0\0\0crc.and more", 37, DETECT,
                   SPX_ERR_INVALID_IMAGE, "--data-binary");
}

TEST(a_picture_keeps_its_colours) {
    uint8_t rgb[5 * 4 * 3], read[sizeof rgb];
    for (size_t i = 0; i < sizeof rgb; i++) {
        rgb[i] = (uint8_t)(i * 37);
    }
    spx_problem problem = {0};
    spx_buffer file = {0};
    assert_ok(spx_png_encode_rgb(rgb, 5, 4, &file, &problem), &problem);
    spng_ctx *png = spng_ctx_new(0);
    struct spng_ihdr header;
    ck_assert(!spng_set_png_buffer(png, file.data, file.size) && !spng_get_ihdr(png, &header));
    ck_assert(header.width == 5 && header.height == 4);
    ck_assert(!spng_decode_image(png, read, sizeof read, SPNG_FMT_RGB8, 0));
    ck_assert(!spng_decode_chunks(png));
    ck_assert_mem_eq(read, rgb, sizeof rgb);
    spng_ctx_free(png);
    spx_buffer_free(&file);
}
