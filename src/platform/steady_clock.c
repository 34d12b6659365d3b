#include "platform/steady_clock.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

#ifdef _WIN32
#include <windows.h>

double spx_steady_s(void) {
    LARGE_INTEGER count, per_second;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&per_second);
    return (double)count.QuadPart / (double)per_second.QuadPart;
}

double spx_uptime_s(void) {
    return spx_steady_s(); /* which goes on through sleep here */
}

void spx_sleep(double seconds) {
    if (seconds > 0) {
        Sleep((DWORD)(seconds * 1000) + 1);
    }
}

spx_boot_id spx_this_boot(void) {
    return (spx_boot_id){""}; /* Windows documents none */
}

#else
static double seconds_of(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

double spx_steady_s(void) {
    return seconds_of(CLOCK_MONOTONIC);
}

double spx_uptime_s(void) {
#ifdef CLOCK_BOOTTIME
    return seconds_of(CLOCK_BOOTTIME);
#else
    return seconds_of(CLOCK_MONOTONIC);
#endif
}

void spx_sleep(double seconds) {
    time_t whole = (time_t)seconds;
    struct timespec left = {whole, (long)((seconds - (double)whole) * 1e9)};
    while (seconds > 0 && nanosleep(&left, &left) != 0) {
    }
}

spx_boot_id spx_this_boot(void) {
    spx_boot_id id = {""};
    FILE *file = fopen("/proc/sys/kernel/random/boot_id", "r");
    if (file) {
        id.text[fread(id.text, 1, sizeof id.text - 1, file)] = '\0';
        id.text[strcspn(id.text, "\n")] = '\0';
        fclose(file);
    }
    return id;
}
#endif
