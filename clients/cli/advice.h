/* The server's errors suggest HTTP requests. This rewrites the common ones as commands. */
#ifndef SPX_CLI_ADVICE_H
#define SPX_CLI_ADVICE_H

/* A problem's detail or a warning, reworded. What it does not know stays as it is. */
const char *cli_advice(const char *text);

/* From now on, advice is for a run that has no server. */
void cli_advise_for_source_file(void);

#endif
