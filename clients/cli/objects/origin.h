/* An object's `origin`: the file that placed it. */
#ifndef SPX_CLI_OBJECTS_ORIGIN_H
#define SPX_CLI_OBJECTS_ORIGIN_H

/* The path from the root of the folder tree, or NULL for what is no file, such as a pipe. */
const char *cli_absolute_path(const char *path);

/* The file's path within its git repository, or NULL if it is in none. */
const char *cli_path_in_repository(const char *absolute_path);

/* A file's path within its git repository, or else its name, so that every copy of a project gives
 * the same. A hash stands for one that the server would refuse. */
const char *cli_origin_of(const char *absolute_path);

#endif
