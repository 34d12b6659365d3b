#include <errno.h>
#include <string.h>

#include "folder_fixture.h"
#include "platform/file_locks.h"
#include "platform/files.h"
#include "platform/folders.h"
#include "platform/paths.h"
#include "platform/whole_file.h"

TEST(a_path_of_folders_is_made_or_says_where_it_failed) {
    enter_new_folder();
    char path[] = "a//b/";
    ck_assert(spx_fs_make_folders(path, SPX_FOLDER_PRIVATE));
    ck_assert(spx_fs_make_folders(path, SPX_FOLDER_DURABLE));
    ck_assert_str_eq(path, "a//b/");
    spx_fs_info info;
    ck_assert(spx_fs_stat("a/b", &info) && info.is_folder);
#ifdef _WIN32
    const int below_a_file = ENOENT;
#else
    const int below_a_file = ENOTDIR;
    ck_assert_int_eq(info.permissions, 0700);
#endif

    write_file("a/file", "x", 1);
    char blocked[] = "a/file/c/d";
    bool is_made = spx_fs_make_folders(blocked, SPX_FOLDER_PLAIN);
    int cause = errno;
    ck_assert(!is_made && cause == below_a_file);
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
    int holder = spx_fs_open_folder_lock("."), other = spx_fs_open_folder_lock(".");
    ck_assert(spx_fs_lock(holder, SPX_LOCK_SHARED));
    int duplicate = spx_fs_duplicate(holder);
    spx_fs_close_folder_lock(".", holder);
    ck_assert(!spx_fs_try_lock(other, SPX_LOCK_EXCLUSIVE) && errno == EWOULDBLOCK);
    int reader = spx_fs_open_folder_lock(".");
    ck_assert(spx_fs_try_lock(reader, SPX_LOCK_SHARED));
    spx_fs_close_folder_lock(".", reader);
    errno = EIO;
    spx_fs_close(duplicate);
    int cause = errno;
    ck_assert_int_eq(cause, EIO);
    ck_assert(spx_fs_try_lock(other, SPX_LOCK_EXCLUSIVE));
    spx_fs_close_folder_lock(".", other);
    leave_folder();
}

TEST(files_work_under_a_long_path_of_any_letters) {
    enter_new_folder();
    char folder[1024] = "", old[1100], draft[1100];
    for (size_t i = 0, used = 0; i < 12; i++) {
        used += (size_t)snprintf(folder + used, sizeof folder - used,
                                 "Zoë's 草 🌵 and a rather long name/");
    }
    snprintf(old, sizeof old, "%sold", folder);
    snprintf(draft, sizeof draft, "%sdraft", folder);
    ck_assert(spx_fs_make_folders(folder, SPX_FOLDER_DURABLE));
    write_file(old, "old", 3);
    ck_assert(!spx_fs_open_stream(old, SPX_FS_NEW) && errno == EEXIST);
    ck_assert(!spx_fs_open_stream(folder, SPX_FS_READ) && errno == EISDIR);

    FILE *stream = spx_fs_open_stream(draft, SPX_FS_NEW);
    ck_assert(stream && fputs("a\nb\r\n\x1a.", stream) >= 0 && fflush(stream) == 0);
    ck_assert(spx_fs_sync_path(draft) && spx_fs_rename(draft, old) && spx_fs_sync_path(folder));
    fclose(stream);
    assert_file_holds(old, "a\nb\r\n\x1a.");

    ck_assert(spx_fs_remove(old));
    ck_assert(spx_fs_remove_locked_folder(folder, spx_fs_open_folder_lock(folder)));
    while (strcmp(spx_path_parent(folder), ".") != 0) {
        ck_assert(spx_fs_remove_folder(folder));
    }
    leave_folder();
}

TEST(a_temporary_stream_can_be_read_back_and_mapped) {
    FILE *stream = spx_fs_open_temporary_stream();
    ck_assert(stream && fputs("a\nb", stream) >= 0 && fseek(stream, 0, SEEK_SET) == 0);
    ck_assert_int_eq(fgetc(stream), 'a');
    char *map = spx_fs_map(spx_fs_descriptor_of(stream), 3);
    ck_assert(map && memcmp(map, "a\nb", 3) == 0);
    spx_fs_unmap(map, 3);
    fclose(stream);
}
