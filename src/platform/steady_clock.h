/* Clocks for measuring. They never run backwards, and setting the date does not move them. */
#ifndef SPX_PLATFORM_STEADY_CLOCK_H
#define SPX_PLATFORM_STEADY_CLOCK_H

/* Seconds from some moment, which is the same for every process until the machine restarts. */
double spx_steady_s(void);

/* Seconds that go on while the machine sleeps, to keep step with another machine's clock. */
double spx_uptime_s(void);

void spx_sleep(double seconds);

typedef struct spx_boot_id {
    char text[40];
} spx_boot_id;

/* It changes when the machine restarts. Empty if the system does not say. */
spx_boot_id spx_this_boot(void);

#endif
