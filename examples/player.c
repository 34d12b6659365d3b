/* A player of game_server.c's match. It keeps the server's time by pinging, waits for the storm to
 * begin, and prints the wind that it then feels at the middle of the world.
 *
 *     player PORT */
#include <time.h>

#include "match.h"

static const double PING_INTERVAL_S = 0.1; /* once a few are in, every few seconds is enough */

static double local_time_s(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void hear_server(int server, spx_clock_t *clock, spx_wind_t *wind) {
    static packet got;
    ssize_t size = recv(server, &got, sizeof got, 0);
    if (size < (ssize_t)PACKET_HEAD) {
        fprintf(stderr,
                "No game server is on that port. Start one, and give the port it prints.\n");
        exit(EXIT_FAILURE);
    }
    if (got.type == PONG) {
        check(spx_clock_add_sample(clock, got.sent_s, got.server_time_s, local_time_s()));
    } else if (got.type == WIND) {
        check(spx_wind_parse(wind, got.wind, (size_t)size - PACKET_HEAD));
    }
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fprintf(stderr, "Usage: player PORT\n");
        return 2;
    }
    struct sockaddr_in address = loopback((uint16_t)strtol(argv[1], NULL, 10));
    int server = socket(AF_INET, SOCK_DGRAM, 0);
    if (connect(server, (struct sockaddr *)&address, sizeof address) != 0) {
        perror("Cannot connect");
        return EXIT_FAILURE;
    }
    spx_clock_t *clock;
    spx_wind_t *wind;
    check(spx_clock_create(&clock));
    check(spx_wind_create(&wind));

    static packet ping = {.type = PING};
    spx_wind_info_t info = {.size = sizeof info};
    while (info.event_count == 0) {
        if (local_time_s() >= ping.sent_s + PING_INTERVAL_S) {
            ping.sent_s = local_time_s();
            send(server, &ping, PACKET_HEAD, 0);
        }
        if (poll(&(struct pollfd){server, POLLIN, 0}, 1, TICK_MS) > 0) {
            hear_server(server, clock, wind);
        }
        check(spx_wind_set_server_time(wind, spx_clock_read(clock, local_time_s())));
        check(spx_wind_get_info(wind, &info));
    }

    const double head_m[3] = {0, 1.8, 0};
    float air[4];
    check(spx_wind_evaluate(wind, head_m, 1, air));
    printf("{\"revision\": %llu, \"time\": %.17g, \"velocity\": [%g, %g, %g], \"dust\": %g}\n",
           (unsigned long long)info.revision, info.time_s, air[0], air[1], air[2], air[3]);

    spx_wind_destroy(wind);
    spx_clock_destroy(clock);
    close(server);
    return 0;
}
