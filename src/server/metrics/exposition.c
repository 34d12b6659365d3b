#include "server/metrics/exposition.h"

#include <inttypes.h>

#include "platform/libuv.h"
#include "platform/process.h"

spx_family spx_expose_family(spx_buffer *out, const char *name, const char *type,
                             const char *help) {
    spx_buffer_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
    return (spx_family){out, name};
}

static void write_sample(spx_family family, const char *suffix, const char *labels, double value) {
    spx_buffer_printf(family.out, "%s%s%s%s%s %.15g\n", family.name, suffix, *labels ? "{" : "",
                      labels, *labels ? "}" : "", value);
}

void spx_expose_sample(spx_family family, const char *labels, double value) {
    write_sample(family, "", labels, value);
}

void spx_expose_histogram(spx_family family, const char *labels, const spx_histogram *histogram) {
    int64_t count = 0;
    for (int i = 0; i <= SPX_HISTOGRAM_BOUNDS; i++) {
        char bound[16] = "+Inf";
        if (i < SPX_HISTOGRAM_BOUNDS) {
            snprintf(bound, sizeof bound, "%g", spx_histogram_bounds_s[i]);
        }
        count += histogram->counts[i];
        spx_buffer_printf(family.out, "%s_bucket{%s%sle=\"%s\"} %" PRId64 "\n", family.name, labels,
                          *labels ? "," : "", bound, count);
    }
    write_sample(family, "_sum", labels, (double)histogram->sum_us / 1e6);
    write_sample(family, "_count", labels, (double)count);
}

void spx_expose_counter(spx_buffer *out, const char *name, const char *help, double value) {
    spx_expose_sample(spx_expose_family(out, name, "counter", help), "", value);
}

void spx_expose_gauge(spx_buffer *out, const char *name, const char *help, double value) {
    spx_expose_sample(spx_expose_family(out, name, "gauge", help), "", value);
}

void spx_expose_process(spx_buffer *out, double start_time_s) {
    spx_expose_gauge(out, "process_start_time_seconds", "When it started, since 1970.",
                     start_time_s);
    spx_expose_counter(out, "process_cpu_seconds_total", "User and system CPU time.",
                       spx_process_cpu_s());
    size_t resident_bytes;
    if (uv_resident_set_memory(&resident_bytes) == 0) {
        spx_expose_gauge(out, "process_resident_memory_bytes", "Resident memory.",
                         (double)resident_bytes);
    }
    int open_files = spx_process_count_descriptors();
    if (open_files >= 0) {
        spx_expose_gauge(out, "process_open_fds", "Open file descriptors.", open_files);
    }
    spx_expose_gauge(out, "process_max_fds", "The limit on file descriptors.",
                     (double)spx_process_descriptor_limit());
}

spx_labels spx_label(const char *name, const char *value) {
    spx_labels l;
    snprintf(l.text, sizeof l.text, "%s=\"%s\"", name, value);
    return l;
}
