#include <stdio.h>

#include "../harness.h"
#include "core/base/memory.h"
#include "platform/paths.h"

static const struct {
    const char *path, *name, *parent;
} paths[] = {
    {"", "", ""},
    {"a", "a", "."},
    {"a/", "", "."},
    {"a//b.c", "b.c", "a"},
    {"a/b//", "", "a"},
    {"/a", "a", "/"},
    {"/", "", "/"},
#ifdef _WIN32
    {"a\\b/c\\d", "d", "a\\b/c"},
    {"C:\\a", "a", "C:\\"},
    {"C:\\", "", "C:\\"},
    {"C:a", "a", "C:"},
    {"\\\\server\\share\\a", "a", "\\\\server\\share\\"},
    {"//server/share", "", "//server/share"},
    {"\\\\?\\C:\\a", "a", "\\\\?\\C:\\"},
    {"\\\\?\\UNC\\server\\share\\", "", "\\\\?\\UNC\\server\\share\\"},
#else
    {"C:\\a", "C:\\a", "."},
#endif
};

TEST_ROUNDS(a_path_has_a_name_and_a_parent, SPX_COUNT(paths)) {
    char path[64];
    snprintf(path, sizeof path, "%s", paths[_i].path);
    ck_assert_str_eq(spx_path_name(path), paths[_i].name);
    ck_assert_str_eq(spx_path_parent(path), paths[_i].parent);
}
