/* This process: what it was given, its user, its limits, what it has used, and its heap. */
#ifndef SPX_PLATFORM_PROCESS_H
#define SPX_PLATFORM_PROCESS_H

#include <stdbool.h>
#include <stddef.h>

/* main's arguments, and a variable of the environment or NULL, in UTF-8. They last as long as the
 * process. */
char **spx_process_arguments(char **given);
const char *spx_process_variable(const char *name);

/* Where the daemon keeps scenes unless it is told, and how help writes that. Empty if the system
 * has no such place. */
const char *spx_process_data_folder(void);
#ifdef _WIN32
#define SPX_DATA_FOLDER_IN_HELP "%LOCALAPPDATA%\\Spinifex"
#else
#define SPX_DATA_FOLDER_IN_HELP "./spinifex-data"
#endif

/* Where the command line keeps what it remembers. NULL if the user has no home. */
const char *spx_process_state_folder(void);

/* False if the user has no name, or it does not fit. */
bool spx_process_user_name(char *out, size_t capacity);

/* User and system time together. */
double spx_process_cpu_s(void);

/* ---- Descriptors ---- */

/* Opens the null device as any of standard input, output and error that is closed. Otherwise the
 * next file or socket would take its number, and be printed to. */
void spx_process_fill_standard_descriptors(void);

/* How many may be open. The second first raises that as far as it may. */
size_t spx_process_descriptor_limit(void);
size_t spx_process_raise_descriptor_limit(void);

/* Negative if the system does not list them, or has none left to list them with. */
int spx_process_count_descriptors(void);

/* ---- The heap ---- */

/* Has the heap keep a few tens of megabytes that were freed. Otherwise it would hand them to the
 * system each time, and fault them in again for the next use. */
void spx_process_keep_freed_memory(void);

/* Call it once work has freed about this much. After large work it hands what is free back to the
 * system, or each thread's heap would keep the most that it ever held. */
void spx_process_return_freed_memory(size_t freed_bytes);

#endif
