#include "folder_fixture.h"

#include <uv.h>

#include "platform/files.h"
#include "platform/folders.h"
#include "platform/paths.h"
#include "platform/whole_file.h"

static char folder[SPX_PATH_BYTES + 32];

void enter_new_folder(void) {
    char temporary[SPX_PATH_BYTES];
    ck_assert_int_eq(uv_os_tmpdir(temporary, &(size_t){sizeof temporary}), 0);
    snprintf(folder, sizeof folder, "%s/spinifex-XXXXXX", temporary);
    ck_assert(spx_fs_make_unique_folder(folder));
    ck_assert_int_eq(uv_chdir(folder), 0);
}

void leave_folder(void) {
    ck_assert_int_eq(uv_chdir(".."), 0);
    ck_assert(spx_fs_remove_folder(folder));
}

void write_file(const char *path, const void *data, size_t size) {
    int file = spx_fs_open(path, SPX_FS_WRITE);
    ck_assert(file >= 0 && spx_fs_write(file, data, size));
    spx_fs_close(file);
}

void assert_file_holds(const char *path, const char *text) {
    spx_buffer content = {0};
    ck_assert(spx_read_whole_file(path, SIZE_MAX, &content));
    ck_assert_str_eq(spx_buffer_text(&content), text);
    spx_buffer_free(&content);
}
