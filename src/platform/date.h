/* The date and the time of day. Someone may set them back at any moment. */
#ifndef SPX_PLATFORM_DATE_H
#define SPX_PLATFORM_DATE_H

#include <stdbool.h>
#include <time.h>

/* Seconds since 1970. */
double spx_date_s(void);

/* False if the year is out of range. Safe from any thread. */
bool spx_date_in_utc(time_t date_s, struct tm *out);
bool spx_date_in_local_time(time_t date_s, struct tm *out);

#endif
