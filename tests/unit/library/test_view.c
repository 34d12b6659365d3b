#include "core/base/json_write.h"
#include "support.h"

enum { PLACES = 24 };

/* For each place, the version of its bin, or 0 if it has none. */
typedef struct listing {
    int versions[PLACES];
} listing;

static spx_buffer manifest_of(const listing *l) {
    spx_buffer text = {0};
    spx_put_object(&text, NULL);
    spx_put_array(&text, "bins");
    for (int i = 0; i < PLACES; i++) {
        if (l->versions[i]) {
            spx_put_object(&text, NULL);
            spx_buffer_printf(
                &text,
                "\"x\":%d,\"z\":-1,\"set\":\"%s\",\"lod\":%d,\"count\":10,\"bytes\":99,"
                "\"hash\":\"%016x\",\"url\":\"bins/%d\",\"new\":1}",
                i / 2, i % 2 ? "grass" : "plants", l->versions[i] % 2, l->versions[i] / 2, i);
        }
    }
    spx_buffer_add_text(&text, "],\"over_budget\":true}");
    return text;
}

static void set_listing(spx_view_t *view, const listing *l) {
    spx_buffer text = manifest_of(l);
    succeed(spx_view_set_manifest(view, text.data, text.size));
    spx_buffer_free(&text);
}

/* What an engine holds. */
typedef struct engine {
    listing held;
    int places[PLACES]; /* by slot, plus one */
    int last_load;      /* since the update */
} engine;

static void apply(engine *e, const spx_event_t *event, const listing *wanted) {
    int place = 2 * event->x + (int)event->set;
    expect(event->slot < PLACES, "slot %u", event->slot);
    int *in_slot = &e->places[event->slot];
    if (event->type == SPX_EVENT_DROP) {
        expect(*in_slot == place + 1 && !wanted->versions[place], "a wrong drop");
        expect(e->last_load < 0, "a drop after a load");
        *in_slot = e->held.versions[place] = 0;
        return;
    }
    int version = (int)(2 * event->hash + event->lod);
    expect(*in_slot == (e->held.versions[place] ? place + 1 : 0), "a wrong slot");
    expect(version == wanted->versions[place] && version != e->held.versions[place], "needless");
    expect(place > e->last_load, "out of order");
    *in_slot = place + 1;
    e->held.versions[place] = version;
    e->last_load = place;
}

TEST(steps_lead_to_the_latest_manifest_however_few_are_taken) {
    test_random random = {7};
    spx_view_t *view;
    succeed(spx_view_create(&view));
    listing wanted = {{0}};
    engine e = {0};
    int readies = 0;
    for (int round = 0; round < 1000; round++) {
        for (int i = 0; i < 8; i++) {
            wanted.versions[random_below(&random, PLACES)] = random_below(&random, 4);
        }
        set_listing(view, &wanted);
        e.last_load = -1;
        spx_event_t event = {.size = sizeof event};
        for (int left = random_below(&random, 12); left && spx_view_poll(view, &event); left--) {
            if (event.type == SPX_EVENT_VIEW_READY) {
                expect(!memcmp(&e.held, &wanted, sizeof wanted) && event.over_budget, "not ready");
                readies++;
            } else {
                apply(&e, &event, &wanted);
            }
        }
    }
    ck_assert(readies > 100 && readies < 900);
    spx_view_destroy(view);
}
END_TEST

TEST(a_failed_load_comes_again_and_a_bad_manifest_changes_nothing) {
    spx_view_t *view;
    succeed(spx_view_create(&view));
    const listing two = {{[2] = 1, [5] = 2}};
    spx_event_t event = {.size = sizeof event};
    set_listing(view, &two);
    ck_assert(spx_view_poll(view, &event));
    ck_assert_str_eq(event.path, "bins/2");
    succeed(spx_view_retry(view, event.slot));
    assert_refused(spx_view_retry(view, 1), SPX_ERROR_ARGUMENT, "holds no bin");

    spx_buffer twice = manifest_of(&(listing){{[2] = 1, [4] = 1}});
    strstr((char *)twice.data, "\"x\":2")[4] = '1';
    assert_refused(spx_view_set_manifest(view, twice.data, twice.size), SPX_ERROR_DATA, "twice");
    assert_refused(spx_view_set_manifest(view, "{}", 2), SPX_ERROR_DATA, "'bins' is required");
    spx_buffer_free(&twice);
    ck_assert(spx_view_poll(view, &event) && event.x == 2 && event.slot == 1);
    ck_assert(spx_view_poll(view, &event) && event.count == 20 && !spx_view_poll(view, &event));

    set_listing(view, &two);
    ck_assert(spx_view_poll(view, &event) && event.type == SPX_EVENT_LOAD && event.slot == 0);
    ck_assert(spx_view_poll(view, &event) && event.type == SPX_EVENT_VIEW_READY);
    spx_view_destroy(view);
}
END_TEST

static spx_result_t read_manifest(const uint8_t *data, size_t size) {
    spx_view_t *view;
    succeed(spx_view_create(&view));
    spx_result_t result = spx_view_set_manifest(view, data, size);
    spx_event_t event = {.size = sizeof event};
    while (spx_view_poll(view, &event)) {
        expect(result == SPX_SUCCESS && event.slot < 3 && event.lod < 8, "a wrong event");
    }
    spx_view_destroy(view);
    return result;
}

TEST(damaged_manifests_are_refused_or_safe) {
    spx_buffer text = manifest_of(&(listing){{1, 2, 3}});
    try_damage(text.data, text.size, 5000, read_manifest);
    spx_buffer_free(&text);
}
END_TEST

TEST(lack_of_memory_leaves_a_view_as_it_was) {
    spx_view_t *view;
    spx_event_t event = {.size = sizeof event};
    succeed(spx_view_create(&view));
    const listing listings[] = {{{2, 2, 2}}, {{0, 4, 2, 2}}};
    for (size_t i = 0; i < SPX_COUNT(listings); i++) {
        spx_buffer text = manifest_of(&listings[i]);
        succeed_at_last(spx_view_set_manifest(view, text.data, text.size),
                        !spx_view_poll(view, &event));
        spx_buffer_free(&text);
        int steps = 0;
        while (spx_view_poll(view, &event)) {
            steps += event.type != SPX_EVENT_VIEW_READY;
        }
        ck_assert_int_eq(steps, 3); /* three loads, and then a drop and two loads */
    }
    spx_view_destroy(view);
}
END_TEST
