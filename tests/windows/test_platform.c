/* What only Windows needs a test of. */
#include <errno.h>
#include <locale.h>
#include <string.h>
#include <uv.h>

#include "../unit/platform/folder_fixture.h"
#include "platform/c_locale.h"
#include "platform/files.h"
#include "platform/folders.h"
#include "platform/paths.h"
#include "platform/process.h"
#include "platform/steady_clock.h"
#include "platform/threads.h"
#include "platform/whole_file.h"

TEST(a_path_is_given_to_windows_whole_and_with_its_prefix) {
    ck_assert_str_eq(SPX_SYSTEM_PATH("C:/a/../b c/é"), "\\\\?\\C:\\b c\\é");
    ck_assert_str_eq(SPX_SYSTEM_PATH("//server/share/a"), "\\\\?\\UNC\\server\\share\\a");
    ck_assert_str_eq(SPX_SYSTEM_PATH("\\\\?\\C:\\a"), "\\\\?\\C:\\a");
    ck_assert_str_eq(SPX_SYSTEM_PATH("\xff"), "");
}

TEST(a_device_can_be_written_but_a_file_cannot_have_its_name) {
    enter_new_folder();
    spx_fs_info info;
    ck_assert(spx_fs_stat("nul", &info) && !info.is_file && spx_fs_is_device_name("CON"));
    FILE *device = spx_fs_open_stream("NUL", SPX_FS_DEVICE);
    ck_assert(device && fputs("x", device) >= 0 && fclose(device) == 0);

    write_file("console.txt", "x", 1);
    ck_assert(!spx_fs_rename("console.txt", "nul.txt") && errno == ENODEV);
    ck_assert(!spx_read_whole_file("Con.glb", 1, &(spx_buffer){0}) && errno == ENODEV);
    ck_assert(spx_fs_remove("console.txt"));
    leave_folder();
}

TEST(an_absolute_path_is_the_same_however_the_file_is_spelt) {
    enter_new_folder();
    write_file("Trees.csv", "x", 1);
    char one[SPX_PATH_BYTES], other[SPX_PATH_BYTES];
    ck_assert(spx_fs_absolute_path("Trees.csv", one, sizeof one));
    ck_assert(spx_fs_absolute_path(".\\tREES.CSV", other, sizeof other));
    ck_assert_str_eq(one, other);
    ck_assert_str_eq(strrchr(one, '/'), "/Trees.csv");
    ck_assert(spx_fs_remove("Trees.csv"));
    leave_folder();
}

static void close_soon(void *file) {
    spx_sleep(0.1);
    fclose(file);
}

TEST(an_open_file_is_replaced_once_it_is_closed_and_is_otherwise_left_whole) {
    enter_new_folder();
    write_file("old", "old", 3);
    write_file("new", "new", 3);
    FILE *reader = fopen("old", "rb");
    ck_assert(!spx_fs_rename("new", "old") && errno == EBUSY);
    assert_file_holds("old", "old");

    spx_thread_handle *thread = spx_thread_start(close_soon, reader);
    ck_assert(spx_fs_rename("new", "old"));
    spx_thread_join(thread);
    assert_file_holds("old", "new");
    ck_assert(spx_fs_remove("old"));
    leave_folder();
}

TEST(numbers_have_a_point_whatever_the_locale_and_it_is_put_back) {
    char text[8];
    ck_assert(setlocale(LC_ALL, "German"));
    spx_locale outer = spx_locale_enter();
    spx_locale_leave(spx_locale_enter());
    snprintf(text, sizeof text, "%g", 1.5);
    ck_assert_str_eq(text, "1.5");
    spx_locale_leave(outer);
    snprintf(text, sizeof text, "%g", 1.5);
    setlocale(LC_ALL, "C");
    ck_assert_str_eq(text, "1,5");
}

TEST(the_environment_is_read_as_utf8) {
    SetEnvironmentVariableW(L"LOCALAPPDATA", L"C:\\Zo\u00eb \u8349");
    ck_assert_str_eq(spx_process_data_folder(), "C:\\Zoë 草\\Spinifex");
    ck_assert_ptr_null(spx_process_variable("SPINIFEX_ABSENT"));
}
