/* What a client does before it reaches any server. tests/api has the rest. */
#include <netdb.h>
#include <netinet/in.h>
#include <semaphore.h>
#include <time.h>
#include <unistd.h>

#include "support.h"

static sem_t lookup_began, lookup_may_end;
static struct sockaddr_in listener_address;
static struct addrinfo lookup_result = {.ai_family = AF_INET,
                                        .ai_socktype = SOCK_STREAM,
                                        .ai_addrlen = sizeof listener_address,
                                        .ai_addr = (struct sockaddr *)&listener_address};

/* These take the place of the C library's, for libcurl. A lookup asks nobody, and ends only when
 * the test lets it. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
int getaddrinfo(const char *name, const char *service, const struct addrinfo *hints,
                struct addrinfo **out) {
    (void)name, (void)service, (void)hints;
    sem_post(&lookup_began);
    while (sem_wait(&lookup_may_end) != 0) {
    }
    sem_post(&lookup_may_end); /* and so may all the others */
    *out = &lookup_result;
    return 0;
}

void freeaddrinfo(struct addrinfo *result) {
    (void)result;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static spx_client_t *stuck_client(uint32_t timeout_ms) {
    spx_client_def_t def = {sizeof def, timeout_ms, "http://me:secret@slow.invalid/", .scene = "a"};
    spx_client_t *client;
    sem_init(&lookup_began, 0, 0);
    sem_init(&lookup_may_end, 0, 0);
    succeed(spx_client_create(&def, &client));
    sem_wait(&lookup_began);
    return client;
}

static spx_event_t wait_for_event(spx_client_t *client) {
    spx_event_t event = {.size = sizeof event};
    while (!spx_client_poll(client, &event)) {
        nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
    }
    return event;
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
    spx_event_t event = wait_for_event(client);
    ck_assert(event.type == SPX_EVENT_DISCONNECTED && event.status == 0);
    ck_assert_msg(strstr(event.data, "from slow.invalid. It was silent for 50 ms"), "%s",
                  (const char *)event.data);
    spx_client_destroy(client);
}
END_TEST

TEST(a_request_that_was_given_up_is_not_sent_when_its_lookup_ends) {
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    ck_assert_int_ge(listener, 0);
    listener_address = (struct sockaddr_in){.sin_family = AF_INET};
    listener_address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    socklen_t size = sizeof listener_address;
    ck_assert(bind(listener, lookup_result.ai_addr, size) == 0 && listen(listener, 16) == 0 &&
              getsockname(listener, lookup_result.ai_addr, &size) == 0);

    spx_client_t *client = stuck_client(50);
    succeed(spx_client_request(client, "PUT", "wind", "{}", NULL));
    while (wait_for_event(client).type != SPX_EVENT_REPLY) {
    }
    sem_post(&lookup_may_end);
    for (int pings = 0; pings < 2;) {
        char first = 0;
        int connection = accept(listener, NULL, NULL);
        ck_assert_int_ge(connection, 0);
        ck_assert(read(connection, &first, 1) <= 0 || first == 'G');
        pings += first == 'G';
        close(connection);
    }
    spx_client_destroy(client);
    close(listener);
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
