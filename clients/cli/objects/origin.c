#include "objects/origin.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/hash.h"
#include "core/ecology/object.h"
#include "files.h"
#include "platform/files.h"

const char *cli_absolute_path(const char *path) {
    char absolute[SPX_PATH_BYTES];
    spx_fs_info info;
    bool is_file = strcmp(path, "-") != 0 && strcmp(path, "/dev/stdin") != 0 &&
                   spx_fs_stat(path, &info) && info.is_file &&
                   spx_fs_absolute_path(path, absolute, sizeof absolute);
    return is_file ? cli_format("%s", absolute) : NULL;
}

static bool can_be_origin(const char *text) {
    size_t size = strlen(text);
    for (size_t at = 0, length; at < size; at += length) {
        length = spx_utf8_length((const unsigned char *)text + at, size - at);
        if (!length || (unsigned char)text[at] < ' ') {
            return false;
        }
    }
    return size <= SPX_ORIGIN_BYTES;
}

const char *cli_path_in_repository(const char *absolute_path) {
    for (int length = (int)strlen(absolute_path); length > 0; length--) {
        if (absolute_path[length - 1] == '/' &&
            spx_fs_exists(cli_format("%.*s.git", length, absolute_path))) {
            return absolute_path + length;
        }
    }
    return NULL;
}

const char *cli_origin_of(const char *absolute_path) {
    const char *origin = cli_path_in_repository(absolute_path);
    origin = origin ? origin : strrchr(absolute_path, '/') + 1;
    return can_be_origin(origin)
               ? origin
               : cli_format("file-%s", spx_hash_hex(spx_hash_text(0, origin)).text);
}
