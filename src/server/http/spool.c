#include "server/http/spool.h"

#include <errno.h>
#include <stdio.h>

#include "platform/files.h"
#include "platform/paths.h"
#include "platform/uv_result.h"
#include "platform/whole_file.h"

/* Two buffers take turns. Each holds a batch and one read past it, in room that doubles. */
enum { BATCH_BYTES = SPX_SPOOL_MEMORY_BYTES / 8 };

struct spx_spool {
    uv_loop_t *loop;
    void (*on_progress)(void *user); /* NULL once the owner has let go */
    void *user;

    uv_fs_t step; /* one at a time: create, unlink, write, write... */
    uv_work_t disposal;
    bool busy, finished;
    int error; /* the first, as an errno */

    uv_file file;
    size_t file_size;
    void *map;

    spx_buffer filling, writing;
    size_t written; /* of `writing` */
};

static void proceed(spx_spool *spool);

/* Takes the result of starting a step. */
static void await(spx_spool *spool, int result) {
    spool->step.data = spool;
    spool->busy = result == 0;
    if (result < 0) {
        spool->error = spx_errno_of_uv(result);
        uv_fs_req_cleanup(&spool->step);
    }
}

static void on_step(uv_fs_t *step) {
    spx_spool *spool = step->data;
    spool->busy = false;
    if (step->result < 0) {
        spool->error = spx_errno_of_uv((int)step->result);
    } else if (step->fs_type == UV_FS_WRITE) {
        spool->written += (size_t)step->result;
        spool->file_size += (size_t)step->result;
    }
    uv_fs_req_cleanup(step);
    if (spool->on_progress) {
        proceed(spool);
        spool->on_progress(spool->user);
    } else {
        spx_spool_free(spool);
    }
}

/* Unlinks even if the owner has let go, so that no file is left behind. */
static void on_created(uv_fs_t *step) {
    spx_spool *spool = step->data;
    if (step->result < 0) {
        on_step(step);
        return;
    }
    spool->file = (uv_file)step->result;
    char path[SPX_PATH_BYTES];
    snprintf(path, sizeof path, "%s", step->path);
    uv_fs_req_cleanup(step);
    int result = uv_fs_unlink(spool->loop, step, path, on_step);
    step->data = spool;
    if (result < 0) {
        spx_fs_remove(path);
        step->result = result;
        on_step(step);
    }
}

static void write_rest(spx_spool *spool) {
    uv_buf_t rest = {.base = (char *)spool->writing.data + spool->written,
                     .len = spool->writing.size - spool->written};
    await(spool, uv_fs_write(spool->loop, &spool->step, spool->file, &rest, 1,
                             (int64_t)spool->file_size, on_step));
}

static void swap_buffers(spx_spool *spool) {
    spx_buffer spent = spool->writing;
    spent.size = 0;
    if (spent.room > SPX_SPOOL_MEMORY_BYTES / 2) {
        spx_buffer_free(&spent);
    }
    spool->writing = spool->filling;
    spool->filling = spent;
    spool->written = 0;
}

static void map_file(spx_spool *spool) {
    spx_buffer_free(&spool->filling);
    spx_buffer_free(&spool->writing);
    spool->written = 0;
    spool->map = spx_fs_map(spool->file, spool->file_size);
    if (!spool->map) {
        spool->error = errno;
    }
}

static void proceed(spx_spool *spool) {
    if (spool->busy || spool->error || spool->map) {
        return;
    }
    if (spool->written < spool->writing.size) {
        write_rest(spool);
    } else if (spool->filling.size >= (spool->finished ? 1 : BATCH_BYTES)) {
        swap_buffers(spool);
        write_rest(spool);
    } else if (spool->finished) {
        map_file(spool);
    }
}

spx_spool *spx_spool_new(uv_loop_t *loop, const char *folder, spx_buffer *start,
                         void (*on_progress)(void *user), void *user) {
    spx_buffer pattern = {0};
    spx_buffer_printf(&pattern, "%s/upload-XXXXXX", folder);
    spx_spool *spool = pattern.failed ? NULL : spx_alloc(1, sizeof *spool);
    if (spool) {
        *spool = (spx_spool){
            .loop = loop, .on_progress = on_progress, .user = user, .file = -1, .filling = *start};
        *start = (spx_buffer){0};
        await(spool, uv_fs_mkstemp(loop, &spool->step, SPX_SYSTEM_PATH(spx_buffer_text(&pattern)),
                                   on_created));
    }
    spx_buffer_free(&pattern);
    return spool;
}

void spx_spool_add(spx_spool *spool, const void *data, size_t size) {
    spx_buffer_add(&spool->filling, data, size);
    if (spool->filling.failed && !spool->error) {
        spool->error = ENOMEM;
    }
    proceed(spool);
}

bool spx_spool_is_full(const spx_spool *spool) {
    return spool->busy && spool->filling.size >= BATCH_BYTES;
}

spx_err spx_spool_status(const spx_spool *spool, spx_problem *problem) {
    int error = spool->error;
    if (!error) {
        return SPX_OK;
    }
    if (error == ENOMEM) {
        return spx_no_memory(problem);
    }
    if (error == EMFILE || error == ENFILE) {
        return spx_no_files(problem);
    }
    if (spx_errno_is_full(error)) {
        return SPX_FAIL(problem, DISK_FULL,
                        "The server's disk has no room for this body. Free some space there, or "
                        "send a smaller one.");
    }
    return SPX_FAIL(problem, STORAGE,
                    "The server could not keep this body in a temporary file: %s. Check that it "
                    "can write to its folder for uploads.",
                    spx_errno_describe(error).text);
}

void spx_spool_finish(spx_spool *spool) {
    spool->finished = true;
    proceed(spool);
}

const uint8_t *spx_spool_content(const spx_spool *spool) {
    return spool->map;
}

/* On libuv's pool, since giving back a gigabyte of pages and blocks takes a while. */
static void dispose(uv_work_t *disposal) {
    spx_spool *spool = disposal->data;
    if (spool->map) {
        spx_fs_unmap(spool->map, spool->file_size);
    }
    spx_fs_close(spool->file);
    spx_buffer_free(&spool->filling);
    spx_buffer_free(&spool->writing);
}

static void on_disposed(uv_work_t *disposal, int status) {
    (void)status;
    spx_free(disposal->data);
}

void spx_spool_free(spx_spool *spool) {
    if (!spool) {
        return;
    }
    spool->on_progress = NULL;
    if (!spool->busy) {
        spool->disposal.data = spool;
        uv_queue_work(spool->loop, &spool->disposal, dispose, on_disposed);
    }
}
