/* A test works in a new folder, which it must leave empty. */
#ifndef SPX_TESTS_FOLDER_FIXTURE_H
#define SPX_TESTS_FOLDER_FIXTURE_H

#include "../harness.h"

void enter_new_folder(void);
void leave_folder(void);

void write_file(const char *path, const void *data, size_t size);
void assert_file_holds(const char *path, const char *text);

#endif
