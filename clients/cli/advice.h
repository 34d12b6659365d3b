/* The server gives its mends as requests. This says the common ones as commands instead. */
#ifndef SPX_CLI_ADVICE_H
#define SPX_CLI_ADVICE_H

/* A problem's detail or a warning, reworded. What it does not know stays as it is. */
const char *cli_advice(const char *text);

#endif
