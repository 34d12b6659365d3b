#include "platform/date.h"

#include <uv.h>

double spx_date_s(void) {
    uv_timeval64_t now = {0};
    uv_gettimeofday(&now);
    return (double)now.tv_sec + (double)now.tv_usec / 1e6;
}

#ifdef _WIN32
bool spx_date_in_utc(time_t date_s, struct tm *out) {
    return gmtime_s(out, &date_s) == 0;
}

bool spx_date_in_local_time(time_t date_s, struct tm *out) {
    return localtime_s(out, &date_s) == 0;
}

#else
bool spx_date_in_utc(time_t date_s, struct tm *out) {
    return gmtime_r(&date_s, out) != NULL;
}

bool spx_date_in_local_time(time_t date_s, struct tm *out) {
    return localtime_r(&date_s, out) != NULL;
}
#endif
