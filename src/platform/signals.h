/* What signals do to the process. For programs, never for a library. */
#ifndef SPX_PLATFORM_SIGNALS_H
#define SPX_PLATFORM_SIGNALS_H

/* After these, a write fails instead of ending the process: one to a pipe or socket that nobody
 * reads, and one past the limit on file size. */
void spx_signals_ignore_broken_pipes(void);
void spx_signals_ignore_file_size_limit(void);

/* Ends the process silently, as shells expect once its reader has gone. */
void spx_signals_end_by_broken_pipe(void);

/* Names the one file to remove if the process exits, is interrupted or terminated, or loses its
 * terminal; or with NULL, none. The path is borrowed until the next call. From one thread only. */
void spx_remove_at_exit(const char *path);

#endif
