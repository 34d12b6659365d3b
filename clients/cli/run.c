#include "run.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/base/arena.h"
#include "platform/random.h"

void cli_out_of_memory(void) {
    fputs("spinifex: Out of memory.\n", stderr);
    exit(CLI_FAILED);
}

const char *cli_text_of(const spx_buffer *buffer) {
    cli_need(!buffer->failed);
    return spx_buffer_text(buffer);
}

char *cli_keep(spx_buffer *buffer) {
    static spx_arena kept;
    char *text = spx_arena_copy(&kept, cli_text_of(buffer), buffer->size);
    cli_need(text);
    spx_buffer_free(buffer);
    return text;
}

void cli_vprintf(spx_buffer *out, const char *format, va_list args) {
    va_list again;
    va_copy(again, args);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    char *room = length < 0 ? NULL : (char *)spx_buffer_extend(out, (size_t)length);
    cli_need(room);
    vsnprintf(room, (size_t)length + 1, format, args);
}

char *cli_format(const char *format, ...) {
    spx_buffer text = {0};
    va_list args;
    va_start(args, format);
    cli_vprintf(&text, format, args);
    va_end(args);
    return cli_keep(&text);
}

uint64_t cli_random(void) {
    uint64_t bits;
    spx_problem problem = {0};
    if (spx_random_bytes(&bits, sizeof bits, &problem)) {
        fprintf(stderr, "spinifex: %s\n", problem.detail);
        exit(CLI_FAILED);
    }
    return bits;
}
