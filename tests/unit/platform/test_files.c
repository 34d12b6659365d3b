#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../harness.h"
#include "platform/file_locks.h"
#include "platform/files.h"
#include "platform/folders.h"
#include "platform/whole_file.h"

/* Each test is a process of its own, and works in a new folder that it must leave empty. */
static char folder[4096];

static void enter_new_folder(void) {
    const char *temporary = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/spinifex-XXXXXX", temporary ? temporary : "/tmp");
    ck_assert(spx_fs_make_unique_folder(folder));
    ck_assert_int_eq(chdir(folder), 0);
}

static void leave_folder(void) {
    ck_assert(spx_fs_remove_folder(folder));
}

static void write_file(const char *path, const void *data, size_t size) {
    int file = spx_fs_open(path, SPX_FS_WRITE);
    ck_assert(file >= 0 && spx_fs_write(file, data, size));
    spx_fs_close(file);
}

TEST(a_path_of_folders_is_made_or_says_where_it_failed) {
    enter_new_folder();
    char path[] = "a//b/";
    ck_assert(spx_fs_make_folders(path, SPX_FOLDER_PRIVATE));
    ck_assert(spx_fs_make_folders(path, SPX_FOLDER_DURABLE));
    ck_assert_str_eq(path, "a//b/");
    spx_fs_info info;
    ck_assert(spx_fs_stat("a/b", &info) && !info.is_file);
    ck_assert_int_eq(info.permissions, 0700);

    write_file("a/file", "x", 1);
    char blocked[] = "a/file/c/d";
    bool is_made = spx_fs_make_folders(blocked, SPX_FOLDER_PLAIN);
    int cause = errno;
    ck_assert(!is_made && cause == ENOTDIR);
    ck_assert_str_eq(blocked, "a/file/c");
    ck_assert(spx_fs_remove("a/file") && spx_fs_remove_folder("a/b") && spx_fs_remove_folder("a"));
    leave_folder();
}

TEST(a_listing_has_each_name_once_and_may_be_closed_early) {
    enter_new_folder();
    write_file("a", "x", 1);
    write_file(".b", "x", 1);
    spx_listing *listing = spx_listing_open(".");
    ck_assert(listing && spx_listing_next(listing));
    spx_listing_close(listing);

    int count = 0;
    listing = spx_listing_open(".");
    for (const char *name; (name = spx_listing_next(listing)); count++) {
        ck_assert(spx_fs_remove(name));
    }
    spx_listing_close(listing);
    ck_assert_int_eq(count, 2);
    ck_assert(!spx_listing_open("absent") && errno == ENOENT);
    leave_folder();
}

TEST_ROUNDS(a_whole_file_is_read_unless_it_is_past_the_limit, 4) {
    static const size_t sizes[] = {1, 16384, 16385, 100000};
    static uint8_t bytes[100000];
    test_random random = {7};
    for (size_t i = 0; i < sizeof bytes; i++) {
        bytes[i] = (uint8_t)random_bits(&random);
    }
    enter_new_folder();
    write_file("file", bytes, sizes[_i]);
    spx_buffer whole = {0}, part = {0};
    ck_assert(spx_read_whole_file("file", sizes[_i], &whole));
    ck_assert_uint_eq(whole.size, sizes[_i]);
    ck_assert_mem_eq(whole.data, bytes, whole.size);
    ck_assert(spx_read_whole_file("file", sizes[_i] / 2, &part));
    ck_assert(part.size > sizes[_i] / 2 && part.size < sizeof bytes);
    ck_assert(!spx_read_whole_file(".", SIZE_MAX, &part) && errno == EISDIR);
    spx_buffer_free(&whole);
    spx_buffer_free(&part);
    ck_assert(spx_fs_remove("file"));
    leave_folder();
}

TEST(a_lock_lasts_until_its_last_descriptor_is_closed) {
    enter_new_folder();
    int holder = spx_fs_open(".", SPX_FS_FOLDER), other = spx_fs_open(".", SPX_FS_FOLDER);
    ck_assert(spx_fs_lock(holder, SPX_LOCK_SHARED));
    int duplicate = spx_fs_duplicate(holder);
    spx_fs_close(holder);
    ck_assert(!spx_fs_try_lock(other, SPX_LOCK_EXCLUSIVE) && errno == EWOULDBLOCK);
    ck_assert(spx_fs_try_lock(other, SPX_LOCK_SHARED));
    spx_fs_close(duplicate);
    ck_assert(spx_fs_try_lock(other, SPX_LOCK_EXCLUSIVE));
    errno = EIO;
    spx_fs_close(other);
    int cause = errno;
    ck_assert_int_eq(cause, EIO);
    leave_folder();
}
