/* What signals do to the process. For programs, never for a library. */
#ifndef SPX_PLATFORM_SIGNALS_H
#define SPX_PLATFORM_SIGNALS_H

/* How users ask a server to stop, for uv_signal_start. */
typedef struct spx_stop_signal {
    int number;
    const char *name;
} spx_stop_signal;

#ifdef _WIN32
enum { SPX_STOP_SIGNAL_COUNT = 3 };
#else
enum { SPX_STOP_SIGNAL_COUNT = 2 };
#endif
extern const spx_stop_signal spx_stop_signals[SPX_STOP_SIGNAL_COUNT];

/* After these, a write fails instead of ending the process: one to a pipe or socket that nobody
 * reads, and one past the limit on file size. */
void spx_signals_ignore_broken_pipes(void);
void spx_signals_ignore_file_size_limit(void);

/* For when a write to standard output has just failed. If that is because its reader has gone, it
 * ends the process silently, as shells expect. */
void spx_signals_end_if_output_is_unread(void);

/* Names the one file to remove if the process exits, is interrupted or terminated, or loses its
 * terminal; or with NULL, none. The path is borrowed until the next call. From one thread only. */
void spx_remove_at_exit(const char *path);

#endif
