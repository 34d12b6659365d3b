/* What a client does before it reaches any server. tests/api has the rest. */
#include <netdb.h>
#include <semaphore.h>
#include <time.h>
#include <unistd.h>

#include "support.h"

static sem_t lookup_began;

/* Takes the place of the C library's, for libcurl: a lookup that asks nobody and never ends. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int getaddrinfo(const char *name, const char *service, const struct addrinfo *hints,
                struct addrinfo **out) {
    (void)name, (void)service, (void)hints, (void)out;
    sem_post(&lookup_began);
    for (;;) {
        pause();
    }
}

static spx_client_t *stuck_client(uint32_t timeout_ms) {
    spx_client_def_t def = {sizeof def, timeout_ms, "http://me:secret@slow.invalid/", .scene = "a"};
    spx_client_t *client;
    sem_init(&lookup_began, 0, 0);
    succeed(spx_client_create(&def, &client));
    sem_wait(&lookup_began);
    return client;
}

TEST(no_call_waits_for_a_name_lookup) {
    spx_client_t *client = stuck_client(UINT32_MAX);
    spx_camera_t camera = {.size = sizeof camera, .position_m = {0, 2, 9}, .fov_y_deg = 50};
    spx_event_t event = {.size = sizeof event};
    succeed_at_last(spx_client_set_camera(client, &camera), true);
    ck_assert(!spx_client_poll(client, &event) && spx_client_get_time(client) == 0);
    assert_refused(spx_client_request(client, "get", "", NULL, NULL), SPX_ERROR_ARGUMENT, "'GET'");
    assert_refused(spx_client_request(client, "GET", "a\r\nb", NULL, NULL), SPX_ERROR_ARGUMENT,
                   "Percent-encode");
    succeed_at_last(spx_client_request(client, "PUT", "wind", "{}", NULL), true);
    for (uint32_t i = 2, request; i <= 1024; i++) {
        succeed(spx_client_request(client, "PUT", "wind", "{}", &request));
        expect(request == i, "request %u", request);
    }
    assert_refused(spx_client_request(client, "GET", "", NULL, NULL), SPX_ERROR_BUSY, "1024");
    spx_client_destroy(client);
}
END_TEST

TEST(a_lookup_that_never_ends_is_given_up) {
    spx_client_t *client = stuck_client(50);
    spx_event_t event = {.size = sizeof event};
    while (!spx_client_poll(client, &event)) {
        nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
    }
    ck_assert(event.type == SPX_EVENT_DISCONNECTED && event.status == 0);
    ck_assert_msg(strstr(event.data, "from slow.invalid. It was silent for 50 ms"), "%s",
                  (const char *)event.data);
    spx_client_destroy(client);
}
END_TEST

TEST(a_bad_definition_is_named) {
    const spx_client_def_t defs[] = {
        {.url = "slow.invalid:7470", .scene = "a"},
        {.url = "http://", .scene = "a"},
        {.url = "http://slow.invalid"},
        {.url = "http://slow.invalid", .scene = "a/b"},
        {.url = "http://slow.invalid", .scene = "a", .room = ""},
        {.url = "http://slow.invalid", .scene = "a", .token = "hush\n"},
    };
    const char *words[] = {"'url'", "'url'", "'scene'", "'scene'", "'room'", "'token'"};
    for (size_t i = 0; i < SPX_COUNT(defs); i++) {
        spx_client_def_t def = defs[i];
        def.size = sizeof def;
        spx_client_t *client;
        assert_refused(spx_client_create(&def, &client), SPX_ERROR_ARGUMENT, words[i]);
        ck_assert_ptr_null(client);
    }
}
END_TEST
