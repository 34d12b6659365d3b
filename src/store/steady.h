/* The machine's steady clock. */
#ifndef SPX_STORE_STEADY_H
#define SPX_STORE_STEADY_H

/* Seconds from some moment, for measuring. */
double spx_steady_s(void);

#endif
