#include <string.h>

#include "core/scene/scene_inventory.h"
#include "core/source/source.h"
#include "core/source/tile.h"
#include "harness.h"

static void assert_round_trip(const void *cells, size_t cell_bytes, const char *expected) {
    spx_buffer text = {0};
    spx_source_cells back;
    spx_source_tile_encode(cells, cell_bytes, &text);
    if (expected) {
        ck_assert_str_eq(spx_buffer_text(&text), expected);
    }
    ck_assert(spx_source_tile_decode(spx_buffer_text(&text), cell_bytes, &back));
    ck_assert_mem_eq(&back, cells, cell_bytes * SPX_TILE_CELLS);
    spx_buffer_free(&text);
}

TEST(tiles_have_the_documented_text) {
    uint16_t cells[SPX_TILE_CELLS] = {0};
    assert_round_trip(cells, sizeof *cells, "AIAg"); /* 00 80 20 */
    cells[SPX_TILE_CELLS - 1] = 0x8000;
    assert_round_trip(cells, sizeof *cells, "AP8f//8D"); /* 00 ff 1f, ff ff 03 */
    memset(cells, 0xff, sizeof cells);
    assert_round_trip(cells, sizeof *cells, "AQD/Hw==");
}
END_TEST

TEST_ROUNDS(any_cells_come_back_exactly, 16) {
    test_random random = {(uint64_t)_i};
    uint32_t cells[SPX_TILE_CELLS];
    for (size_t i = 0; i < SPX_TILE_CELLS; i++) {
        cells[i] = random_below(&random, 1 + _i * _i) ? 0x80000000 : (uint32_t)random_bits(&random);
    }
    assert_round_trip(cells, sizeof(uint32_t), NULL);
    assert_round_trip(cells, sizeof(uint16_t), NULL);
}
END_TEST

TEST(text_that_is_not_one_tile_is_refused) {
    static const char *const texts[] = {
        "",
        "AP8f",         /* a cell short */
        "AIEg",         /* a cell over */
        "AIAgAQ==",     /* a byte after the last cell */
        "AAAAgCA=",     /* a run of none */
        "gIAEAP8f",     /* a miss of 17 bits */
        "gICAgICAAQ==", /* a number of 7 bytes */
        "AQD/Hw",
        "AQD*Hw==",
    };
    spx_source_cells cells;
    for (size_t i = 0; i < SPX_COUNT(texts); i++) {
        ck_assert_msg(!spx_source_tile_decode(texts[i], sizeof(uint16_t), &cells), "%s", texts[i]);
    }
}
END_TEST

/* Its tiles are constant, so it needs no store. */
static const char sample_file[] =
    "{\"spinifex_source\":1}\n"
    "{\"setting\":\"bin_size\",\"value\":32}\n"
    "{\"setting\":\"cell\",\"value\":0.5}\n"
    "{\"setting\":\"generator\",\"value\":1}\n"
    "{\"setting\":\"rect\",\"value\":[0,0,64,64]}\n"
    "{\"setting\":\"seed\",\"value\":7}\n"
    "{\"wind\":\"base\",\"value\":{\"direction\":[1,0],\"gustiness\":0,\"seed\":1,\"speed\":5}}\n"
    "{\"layer\":\"a\",\"value\":{\"kind\":\"vegetation\"}}\n"
    "{\"layer\":\"b\",\"value\":{\"kind\":\"grass\",\"link\":\"a\"}}\n"
    "{\"biome\":\"a\",\"value\":{\"biome\":{\"species\":[\"t\"]},\"name\":\"n\"}}\n"
    "{\"species\":\"a/t\",\"value\":{\"id\":\"t\",\"per_hectare\":9,\"stratum\":\"shrub\"}}\n"
    "{\"terrain\":\"0000000002\",\"tile\":[0,0],\"value\":\"AIAg\"}\n"
    "{\"sheet\":\"0000000002\",\"value\":{\"height\":2,\"high\":0,\"low\":0,\"rect\":[0,0,9,9],"
    "\"width\":2}}\n"
    "{\"density\":\"a\",\"tile\":[1,0],\"value\":\"AQD/Hw==\"}\n"
    "{\"weight\":\"b\",\"tile\":[-9,0],\"value\":\"AQD/Hw==\"}\n"
    "{\"object\":\"o\",\"value\":{\"position\":[1,2],\"species\":\"a/t\"}}\n"
    "{\"removal\":\"a~t~5~6\",\"value\":{}}\n"
    "{\"end\":\"spinifex_source\"}";

static spx_err skip_calibration(void *user, const spx_generator *generator, const spx_biome *biome,
                                const spx_calibration **out, spx_problem *problem) {
    (void)user, (void)generator, (void)biome, (void)problem;
    *out = NULL;
    return SPX_OK;
}

static const spx_biome_provider provider = {.calibrate = skip_calibration};

/* Imports the text into an empty scene, and exports that. */
static spx_err rewrite(const char *text, size_t most_bytes, spx_buffer *out, spx_problem *problem) {
    spx_source *source;
    spx_edit edit = {0};
    spx_edit_def def = {.provider = &provider, .problem = problem};
    spx_wind wind = spx_wind_default(1, 0);
    spx_rect dirty;
    if (!spx_source_read(text, strlen(text), &provider, NULL, &source, problem) &&
        !spx_edit_begin(&edit, &def) && !spx_source_apply(source, &edit) &&
        !spx_edit_finish(&edit, &dirty)) {
        spx_source_write(edit.draft, NULL, &wind, (spx_model_finder){0}, most_bytes, NULL, out,
                         problem);
    }
    spx_release(edit.draft);
    spx_buffer_free(&edit.reply);
    spx_source_free(source);
    return problem->code;
}

TEST(import_and_export_stop_once_cancelled) {
    atomic_bool is_cancelled = false;
    spx_work_budget budget = {.is_cancelled = &is_cancelled};
    spx_problem problem = {0};
    spx_source *source, *unread;
    spx_edit edit = {0};
    spx_edit_def def = {.provider = &provider, .problem = &problem};
    spx_rect dirty;
    assert_ok(
        spx_source_read(sample_file, strlen(sample_file), &provider, &budget, &source, &problem),
        &problem);
    ck_assert(!spx_edit_begin(&edit, &def) && !spx_source_apply(source, &edit) &&
              !spx_edit_finish(&edit, &dirty));

    atomic_store(&is_cancelled, true);
    ck_assert_int_eq(spx_source_read(sample_file, strlen(sample_file), &provider, &budget, &unread,
                                     &(spx_problem){0}),
                     SPX_ERR_CANCELLED);
    spx_wind wind = spx_wind_default(1, 0);
    spx_buffer out = {0};
    ck_assert_int_eq(spx_source_write(edit.draft, NULL, &wind, (spx_model_finder){0}, SIZE_MAX,
                                      &budget, &out, &problem),
                     SPX_ERR_CANCELLED);
    spx_buffer_free(&out);
    spx_release(edit.draft);
    spx_buffer_free(&edit.reply);
    spx_source_free(source);
}
END_TEST

TEST(an_export_stops_at_its_limit) {
    spx_problem problem = {0};
    spx_buffer whole = {0}, exact = {0}, over = {0};
    assert_ok(rewrite(sample_file, SIZE_MAX, &whole, &problem), &problem);
    assert_ok(rewrite(spx_buffer_text(&whole), whole.size, &exact, &problem), &problem);
    ck_assert_str_eq(spx_buffer_text(&exact), spx_buffer_text(&whole));
    rewrite(sample_file, whole.size - 1, &over, &problem);
    assert_problem(&problem, SPX_ERR_LIMIT_EXCEEDED, "", "could not be PUT back");
    spx_buffer_free(&whole);
    spx_buffer_free(&exact);
    spx_buffer_free(&over);
}
END_TEST

static void count_kind(void *user, spx_inventory_item item, const char *word, const char *name) {
    (void)item, (void)name;
    int *counts = user;
    spx_fact_kind kind;
    if (spx_fact_kind_find(word, &kind)) {
        counts[kind]++;
    }
}

/* The caller releases it. Adds the text's facts of each kind to `counts`. */
static const spx_bytes *inventory_of(const char *text, int *counts) {
    spx_problem problem = {0};
    spx_source *source;
    const spx_bytes *inventory;
    assert_ok(spx_source_read(text, strlen(text), &provider, NULL, &source, &problem), &problem);
    const spx_scene *scene = spx_source_scene(source);
    assert_ok(spx_scene_visit_items(scene, "", count_kind, counts, &problem), &problem);
    assert_ok(spx_inventory_make(scene, "", &inventory, &problem), &problem);
    spx_source_free(source);
    return inventory;
}

TEST(every_kind_of_fact_survives_an_import_and_an_export) {
    spx_problem problem = {0};
    spx_buffer exported = {0};
    int counts[SPX_FACT_KIND_COUNT] = {0};
    assert_ok(rewrite(sample_file, SIZE_MAX, &exported, &problem), &problem);
    const spx_bytes *before = inventory_of(sample_file, counts);
    const spx_bytes *after = inventory_of(spx_buffer_text(&exported), counts);
    for (spx_fact_kind kind = 0; kind < SPX_FACT_KIND_COUNT; kind++) {
        ck_assert_msg(counts[kind], "Give the test's file a '%s' line.", spx_fact_word(kind));
    }
    ck_assert_uint_eq(after->size, before->size);
    ck_assert_mem_eq(after->data, before->data, before->size);
    spx_release(before);
    spx_release(after);
    spx_buffer_free(&exported);
}
END_TEST

TEST(a_file_cut_anywhere_is_refused) {
    for (size_t size = 0; size < strlen(sample_file); size++) {
        spx_problem problem = {0};
        spx_source *source;
        spx_source_read(sample_file, size, &provider, NULL, &source, &problem);
        expect(problem.code == SPX_ERR_INVALID_SOURCE &&
                   (size < strcspn(sample_file, "\n") || strstr(problem.detail, "cut off")),
               "At %zu: %s", size, problem.detail);
    }
}
END_TEST

TEST_ROUNDS(a_damaged_file_is_read_or_refused_by_line, 4) {
    static const char letters[] = "019-.eabt\"/~[]{},:\n A=";
    test_random random = {(uint64_t)_i};
    int refusals = 0;
    for (size_t at = 0; at < strlen(sample_file); at++) {
        char text[sizeof sample_file];
        memcpy(text, sample_file, sizeof sample_file);
        text[at] = letters[random_below(&random, (int)strlen(letters))];
        spx_problem problem = {0};
        spx_source *source;
        if (spx_source_read(text, strlen(text), &provider, NULL, &source, &problem)) {
            expect(strncmp(problem.detail, "Line ", 5) == 0, "At %zu: %s", at, problem.detail);
            refusals++;
        }
        spx_source_free(source);
    }
    ck_assert_int_gt(refusals, (int)strlen(sample_file) / 2);
}
END_TEST
