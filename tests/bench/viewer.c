/* A game with an isometric camera, for pack.js and wasm.js. It prints numbers on one line.
 *
 *     bench-viewer open PACK | open URL SCENE     the milliseconds until its view is whole
 *     bench-viewer grow PACK                      the CPU milliseconds to see it all, on one thread
 *     bench-viewer walk PACK CACHE_MB             the bytes resident once it is open and after each
 *                                                 quarter, then CPU seconds and game seconds */
#include <spinifex/spinifex.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { VIEW_M = 40, SPEED_MPS = 10, FRAMES_A_SECOND = 60, QUARTERS = 4 };

static spx_world_t *world;
static spx_client_t *client;

static void check(spx_result_t result) {
    if (result != SPX_SUCCESS) {
        fprintf(stderr, "%s\n", spx_get_error());
        exit(EXIT_FAILURE);
    }
}

static double seconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void print_resident_bytes(void) {
    char line[256];
    FILE *status = fopen("/proc/self/status", "r");
    while (status && fgets(line, sizeof line, status)) {
        if (strncmp(line, "VmRSS:", 6) == 0) {
            printf("%ld ", 1024 * strtol(line + 6, NULL, 10));
        }
    }
    if (status) {
        fclose(status);
    }
}

static spx_camera_t isometric(double x, double z) {
    return (spx_camera_t){sizeof(spx_camera_t),     SPX_CAMERA_ORTHOGRAPHIC,
                          {x + 100, 100, z + 100},  {x, 0, z},
                          .ortho_height_m = VIEW_M, .far_m = 400};
}

/* Sleeps this long whenever there is no event. */
static void see(spx_camera_t camera, long nap_ns) {
    check(world ? spx_world_set_camera(world, &camera) : spx_client_set_camera(client, &camera));
    for (spx_event_t event = {.size = sizeof event}; event.type != SPX_EVENT_VIEW_READY;) {
        if (!(world ? spx_world_poll(world, &event) : spx_client_poll(client, &event))) {
            nanosleep(&(struct timespec){.tv_nsec = nap_ns}, NULL);
        } else if (event.type == SPX_EVENT_VIEW_REFUSED || event.type == SPX_EVENT_DISCONNECTED) {
            fprintf(stderr, "%s\n", (const char *)event.data);
            exit(EXIT_FAILURE);
        }
    }
}

/* From corner to corner. Each frame waits for its view, so none is skipped, and no longer. */
static void walk(void) {
    spx_world_info_t info = {.size = sizeof info};
    check(spx_world_get_info(world, &info));
    double side_m = info.rect_m[2] - info.rect_m[0], started_s = seconds(CLOCK_PROCESS_CPUTIME_ID);
    int frames = (int)(1.41421356 * side_m / SPEED_MPS * FRAMES_A_SECOND) / QUARTERS * QUARTERS;
    print_resident_bytes();
    for (int frame = 1; frame <= frames; frame++) {
        double along_m = side_m * frame / frames;
        see(isometric(info.rect_m[0] + along_m, info.rect_m[1] + along_m), 300000);
        if (frame % (frames / QUARTERS) == 0) {
            print_resident_bytes();
        }
    }
    printf("%g %g\n", seconds(CLOCK_PROCESS_CPUTIME_ID) - started_s,
           (double)frames / FRAMES_A_SECOND);
}

static void run_at_once(void *user, void (*task)(void *argument), void *argument) {
    (void)user;
    task(argument);
}

static void grow(const char *path) {
    spx_world_def_t def = {sizeof def, .threads = 1, .path = path, .run_task = run_at_once};
    spx_world_info_t info = {.size = sizeof info};
    check(spx_world_create(&def, &world));
    check(spx_world_get_info(world, &info));
    double middle_m = info.rect_m[2] / 2, started_s = seconds(CLOCK_PROCESS_CPUTIME_ID);
    see((spx_camera_t){sizeof(spx_camera_t),
                       SPX_CAMERA_ORTHOGRAPHIC,
                       {middle_m, 500, middle_m},
                       {middle_m, 0, middle_m},
                       .ortho_height_m = 2 * middle_m,
                       .aspect = 1},
        0);
    printf("%g\n", 1000 * (seconds(CLOCK_PROCESS_CPUTIME_ID) - started_s));
    spx_world_destroy(world);
}

int main(int argc, char **argv) {
    if (argc == 3 && strcmp(argv[1], "grow") == 0) {
        grow(argv[2]);
        return 0;
    }
    bool walks = argc == 4 && strcmp(argv[1], "walk") == 0;
    double started_s = seconds(CLOCK_MONOTONIC);
    if (argc == 4 && !walks) {
        check(spx_client_create(
            &(spx_client_def_t){sizeof(spx_client_def_t), .url = argv[2], .scene = argv[3]},
            &client));
    } else if (argc > 2) {
        size_t cache_bytes = walks ? 1000000 * strtoul(argv[3], NULL, 10) : 0;
        check(spx_world_create(&(spx_world_def_t){sizeof(spx_world_def_t), .path = argv[2],
                                                  .cache_bytes = cache_bytes},
                               &world));
    } else {
        return 2;
    }
    if (walks) {
        walk();
    } else {
        see(isometric(125, 125), 100000);
        printf("%g\n", 1000 * (seconds(CLOCK_MONOTONIC) - started_s));
    }
    spx_client_destroy(client);
    spx_world_destroy(world);
    return 0;
}
