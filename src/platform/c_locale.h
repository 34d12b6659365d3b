/* Reading and writing numbers with a decimal point, whatever locale the program has chosen. */
#ifndef SPX_PLATFORM_C_LOCALE_H
#define SPX_PLATFORM_C_LOCALE_H

typedef void *spx_locale;

/* Puts this thread in the C locale, and gives the one to go back to; 0 when memory is short. */
spx_locale spx_locale_enter(void);

/* Takes 0. */
void spx_locale_leave(spx_locale previous);

#endif
