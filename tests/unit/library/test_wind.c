#include "support.h"

typedef struct vectors {
    spx_buffer text;
    spx_problem problem;
    spx_json json;
    const char *document; /* within `text` */
    size_t document_size;
    spx_wind_t *wind;
} vectors;

static void open_vectors(vectors *v) {
    *v = (vectors){.text = read_test_file(VECTORS, "wind.json")};
    spx_json_parse(v->text.data, v->text.size, &v->json, &v->problem);
    v->document = strchr(spx_buffer_text(&v->text) + 1, '{');
    v->document_size = (size_t)(strstr(v->document, "\n  }") + 4 - v->document);
    succeed(spx_wind_create(&v->wind));
    succeed(spx_wind_parse(v->wind, v->document, v->document_size));
}

static void close_vectors(vectors *v) {
    assert_ok(v->problem.code, &v->problem);
    spx_wind_destroy(v->wind);
    spx_json_free(&v->json);
    spx_buffer_free(&v->text);
}

static spx_wind_info_t info_of(const spx_wind_t *wind) {
    spx_wind_info_t info = {.size = sizeof info};
    succeed(spx_wind_get_info(wind, &info));
    return info;
}

static void assert_floats(const float *values, spx_json wanted) {
    ck_assert(spx_json_array(wanted, 1, 16));
    SPX_JSON_EACH (item, &wanted) {
        ck_assert_double_eq_tol(values[item.index], spx_json_number(item, -1e9, 1e9, NAN), 1e-4);
    }
}

TEST(times_and_samples_match_the_vectors) {
    vectors v;
    open_vectors(&v);
    ck_assert(info_of(v.wind).revision == 13 && info_of(v.wind).time_s == 1802592002.25);
    spx_json times = spx_json_need(&v.json, "times"), samples = spx_json_need(&v.json, "samples");
    SPX_JSON_EACH (item, &times) {
        succeed(spx_wind_set_server_time(v.wind, number_at(&item, "server_time")));
        succeed(spx_wind_parse(v.wind, v.document, v.document_size)); /* keeps the time */
        ck_assert_double_eq_tol(info_of(v.wind).time_s, number_at(&item, "time"), 1e-6);
    }
    SPX_JSON_EACH (item, &samples) {
        double points_m[6] = {0};
        float air[8];
        spx_json_numbers(spx_json_need(&item, "point"), 3, -1e9, 1e9, points_m + 3);
        succeed(spx_wind_set_time(v.wind, number_at(&item, "time")));
        succeed(spx_wind_evaluate(v.wind, points_m, 2, air));
        assert_floats(air + 4, spx_json_need(&item, "velocity"));
        ck_assert_double_eq_tol(air[7], number_at(&item, "dust"), 1e-6);
    }
    close_vectors(&v);
}
END_TEST

TEST(the_uniforms_and_the_texture_match_the_vectors) {
    vectors v;
    open_vectors(&v);
    spx_json list = spx_json_need(&v.json, "uniforms");
    SPX_JSON_EACH (item, &list) {
        float uniforms[SPX_UNIFORM_FLOATS] = {[SPX_UNIFORM_FLOATS - 1] = 1};
        spx_point origin = spx_json_point(spx_json_need(&item, "origin"), (spx_point){0});
        succeed(spx_wind_set_time(v.wind, number_at(&item, "time")));
        succeed(spx_wind_get_uniforms(v.wind, origin.x, origin.z, uniforms));
        spx_json rows = spx_json_need(&item, "rows");
        SPX_JSON_EACH (row, &rows) {
            assert_floats(uniforms + 4 * row.index, row);
        }
        ck_assert(uniforms[SPX_UNIFORM_FLOATS - 1] == 0);
    }
    uint32_t fnv = 2166136261u;
    for (size_t i = 0; i < 3 * SPX_TEXTURE_SIDE * SPX_TEXTURE_SIDE; i++) {
        fnv = (fnv ^ spx_wind_get_texture(v.wind)[i]) * 16777619u;
    }
    ck_assert_uint_eq(fnv, 1812251809);
    close_vectors(&v);
}
END_TEST

TEST(it_is_calm_without_a_document_and_keeps_its_own_after_a_bad_one) {
    spx_wind_t *calm;
    float air[4] = {1, 1, 1, 1};
    succeed(spx_wind_create(&calm));
    succeed(spx_wind_set_server_time(calm, 1.8e9));
    succeed(spx_wind_evaluate(calm, (const double[]){5, 10, 5}, 1, air));
    ck_assert(air[0] == 0 && air[1] == 0 && air[2] == 0 && air[3] == 0);
    spx_wind_destroy(calm);

    vectors v;
    open_vectors(&v);
    assert_refused(spx_wind_parse(v.wind, "{\"model\": 2}", 12), SPX_ERROR_DATA, "at /model");
    assert_refused(spx_wind_set_time(v.wind, NAN), SPX_ERROR_ARGUMENT, "Give seconds");
    assert_refused(spx_wind_evaluate(v.wind, (const double[]){0, INFINITY, 0}, 1, air),
                   SPX_ERROR_ARGUMENT, "Point 0");
    ck_assert(info_of(v.wind).revision == 13 && info_of(v.wind).time_s == 1802592002.25);
    close_vectors(&v);
}
END_TEST

static spx_result_t read_wind(const uint8_t *data, size_t size) {
    spx_wind_t *wind;
    succeed(spx_wind_create(&wind));
    spx_result_t result = spx_wind_parse(wind, data, size);
    const double times_s[] = {-1e11, 1802592004.5, 1802592040, 1e11};
    for (size_t i = 0; i < SPX_COUNT(times_s) && result == SPX_SUCCESS; i++) {
        float air[8], uniforms[SPX_UNIFORM_FLOATS];
        succeed(spx_wind_set_server_time(wind, times_s[i]));
        succeed(spx_wind_evaluate(wind, (const double[]){3, 2, 1, -1e9, 1e9, 1e9}, 2, air));
        succeed(spx_wind_get_uniforms(wind, 1e9, 0, uniforms));
        for (size_t k = 0; k < SPX_COUNT(air); k++) {
            expect(isfinite(air[k]), "%.*s", (int)size, (const char *)data);
        }
    }
    spx_wind_destroy(wind);
    return result;
}

TEST(damaged_documents_are_refused_or_safe) {
    vectors v;
    open_vectors(&v);
    try_damage(v.document, v.document_size, 3000, read_wind);
    close_vectors(&v);
}
END_TEST

TEST(lack_of_memory_leaves_a_wind_as_it_was) {
    vectors v;
    open_vectors(&v);
    spx_wind_t *wind;
    succeed_at_last(spx_wind_create(&wind), !wind);
    succeed_at_last(spx_wind_parse(wind, v.document, v.document_size), info_of(wind).revision == 0);
    ck_assert_double_eq(info_of(wind).mean_mps[0], info_of(v.wind).mean_mps[0]);
    spx_wind_destroy(wind);
    close_vectors(&v);
}
END_TEST

TEST(each_event_is_where_the_shaders_have_it) {
    vectors v;
    open_vectors(&v);
    uint32_t types = 0;
    double start_s = info_of(v.wind).valid_from_s;
    for (int second = 0; second < 60; second++) {
        float rows[SPX_UNIFORM_FLOATS];
        spx_wind_event_t event = {.size = sizeof event};
        succeed(spx_wind_set_time(v.wind, start_s + second));
        succeed(spx_wind_get_uniforms(v.wind, 0, 0, rows));
        uint32_t count = info_of(v.wind).event_count;
        for (uint32_t i = 0; i < count; i++) {
            const float *own = rows + 12 * ((size_t)i + 1);
            succeed(spx_wind_get_event(v.wind, i, &event));
            types |= 1u << event.type;
            ck_assert(event.type == SPX_WIND_DUST_STORM || own[0] == (float)event.centre_m[0]);
            ck_assert(own[2] == (float)event.radius_m && own[4] == (float)event.direction[0]);
            ck_assert(own[6] == (float)(event.strength_mps * event.presence));
            ck_assert(event.age_s > 0 && event.age_s < event.duration_s);
        }
        assert_refused(spx_wind_get_event(v.wind, count, &event), SPX_ERROR_ARGUMENT, "under way");
    }
    ck_assert_uint_eq(types, 7);
    close_vectors(&v);
}
END_TEST
