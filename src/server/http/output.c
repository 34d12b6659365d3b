#include "server/http/output.h"

#include <string.h>

#include "core/base/exact.h"
#include "platform/sockets.h"
#include "server/metrics/meter.h"

enum { PREFIX, PAYLOAD, SUFFIX, PART_COUNT };

typedef struct queued_write {
    uv_write_t request;
    spx_output *output;
    const spx_bytes *payload;
    char prefix[];
} queued_write;

spx_output spx_output_of(spx_output_def def) {
    return (spx_output){.def = def};
}

static void on_written(uv_write_t *request, int status) {
    queued_write *write = request->data;
    spx_output *output = write->output;
    spx_release(write->payload);
    spx_free(write);
    output->queued_writes--;
    output->failed |= status < 0;
    if (output->failed || output->queued_writes == 0) {
        output->def.on_settled(output->def.user);
    }
}

static bool enqueue(spx_output *output, uv_buf_t parts[static PART_COUNT],
                    const spx_bytes *payload) {
    queued_write *write = spx_alloc(1, sizeof *write + parts[PREFIX].len);
    if (!write) {
        return false;
    }
    parts[PREFIX].base = memcpy(write->prefix, parts[PREFIX].base, parts[PREFIX].len);
    if (uv_write(&write->request, output->def.socket, parts, PART_COUNT, on_written) < 0) {
        spx_free(write);
        return false;
    }
    write->request.data = write;
    write->output = output;
    write->payload = spx_retain(payload);
    if (output->queued_writes++ == 0) {
        output->progress_ms = uv_now(output->def.socket->loop);
    }
    return true;
}

static uv_buf_t part_of(const void *data, size_t size) {
    return (uv_buf_t){.base = size ? (char *)data : "", .len = size};
}

/* Drops the first `taken` bytes, and returns how many are left. */
static size_t skip(uv_buf_t parts[static PART_COUNT], size_t taken) {
    size_t left = 0;
    for (int i = 0; i < PART_COUNT; i++) {
        size_t size = SPX_MIN(taken, parts[i].len);
        parts[i].base += size;
        parts[i].len -= size;
        taken -= size;
        left += parts[i].len;
    }
    return left;
}

void spx_output_write(spx_output *output, spx_frame frame) {
    if (output->failed) {
        return;
    }
    uv_buf_t parts[PART_COUNT] = {
        part_of(frame.prefix, frame.prefix_size),
        frame.payload ? part_of(frame.payload->data, frame.payload->size) : part_of(NULL, 0),
        part_of(frame.suffix, frame.suffix ? strlen(frame.suffix) : 0),
    };
    ssize_t taken =
        output->queued_writes > 0 ? 0 : spx_socket_send(output->def.socket, parts, PART_COUNT);
    if (taken < 0) {
        output->failed = true;
        return;
    }
    size_t left = skip(parts, (size_t)taken);
    spx_meter_add(SPX_METER_SENT_BYTES, taken + (int64_t)left);
    if (left > 0) {
        output->queued_bytes += left;
        output->failed = !enqueue(output, parts, frame.payload);
    }
}

size_t spx_output_backlog(const spx_output *output) {
    return output->failed ? 0 : uv_stream_get_write_queue_size(output->def.socket);
}

uint64_t spx_output_stalled_ms(spx_output *output) {
    uint64_t now_ms = uv_now(output->def.socket->loop);
    uint64_t taken_bytes = output->queued_bytes - spx_output_backlog(output);
    if (output->queued_writes == 0 || taken_bytes != output->taken_bytes) {
        output->taken_bytes = taken_bytes;
        output->progress_ms = now_ms;
    }
    return now_ms - output->progress_ms;
}
