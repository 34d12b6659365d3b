/* Prometheus's text format, version 0.0.4. Names and labels are ours, and need no escaping. */
#ifndef SPX_METRICS_EXPOSITION_H
#define SPX_METRICS_EXPOSITION_H

#include "core/base/buffer.h"
#include "server/metrics/meter.h"

#define SPX_EXPOSITION_TYPE "text/plain; version=0.0.4; charset=utf-8"

/* A metric whose samples are being written. */
typedef struct spx_family {
    spx_buffer *out;
    const char *name;
} spx_family;

/* `type` is counter, gauge or histogram. */
spx_family spx_expose_family(spx_buffer *out, const char *name, const char *type, const char *help);

typedef struct spx_labels {
    char text[192];
} spx_labels;

spx_labels spx_label(const char *name, const char *value);

/* `labels` is "" or like `a="1",b="2"`. */
void spx_expose_sample(spx_family family, const char *labels, double value);
void spx_expose_histogram(spx_family family, const char *labels, const spx_histogram *histogram);

/* A family of one sample. */
void spx_expose_counter(spx_buffer *out, const char *name, const char *help, double value);
void spx_expose_gauge(spx_buffer *out, const char *name, const char *help, double value);

/* The process_ families that every client of Prometheus has. Those that the system does not tell
 * of are left out. */
void spx_expose_process(spx_buffer *out, double start_time_s);

#endif
