/* A target's main where there is no libFuzzer. It runs each file given, and each in a folder. */
#include <glob.h>
#include <stdio.h>

#include "fuzz.h"

static void replay(const char *path) {
    puts(path);
    fflush(stdout);
    FILE *file = fopen(path, "rb");
    expect(file, "%s cannot be opened", path);
    spx_buffer content = {0};
    char chunk[4096];
    for (size_t size; (size = fread(chunk, 1, sizeof chunk, file));) {
        spx_buffer_add(&content, chunk, size);
    }
    expect(!ferror(file) && !content.failed, "%s cannot be read", path);
    fclose(file);
    uint8_t *data = fuzz_copy((fuzz_bytes){(const void *)spx_buffer_text(&content), content.size});
    LLVMFuzzerTestOneInput(data, content.size);
    spx_free(data);
    spx_buffer_free(&content);
}

int main(int count, char **paths) {
    expect(count > 1, "give files or folders to run");
    fuzz_shows_refusals = true;
    for (int i = 1; i < count; i++) {
        char pattern[4096];
        snprintf(pattern, sizeof pattern, "%s/*", paths[i]);
        glob_t files = {0};
        if (glob(pattern, 0, NULL, &files) != 0) {
            replay(paths[i]);
        }
        for (size_t k = 0; k < files.gl_pathc; k++) {
            replay(files.gl_pathv[k]);
        }
        globfree(&files);
    }
    return 0;
}
