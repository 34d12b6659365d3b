/* The machine's steady clock. */
#ifndef SPX_PLATFORM_STEADY_CLOCK_H
#define SPX_PLATFORM_STEADY_CLOCK_H

/* Seconds from some moment, for measuring. */
double spx_steady_s(void);

#endif
