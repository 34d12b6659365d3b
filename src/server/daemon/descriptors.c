#include "server/daemon/descriptors.h"

#include "platform/process.h"
#include "server/service/log.h"

enum {
    FOR_A_SCENE = 8,
    FOR_THE_REST = 512, /* uploads, the library, refused clients, and more scenes in use */
};

void spx_descriptors_share(spx_options *options) {
    size_t *connections = &options->api.http.max_connections;
    size_t *scenes = &options->service.open_scenes;
    size_t limit = spx_process_raise_descriptor_limit();
    size_t wanted = *connections + *scenes * FOR_A_SCENE + FOR_THE_REST;
    if (limit >= wanted) {
        return;
    }
    size_t for_the_rest = SPX_MIN(limit / 4, (size_t)FOR_THE_REST), left = limit - for_the_rest;
    size_t for_scenes = SPX_MAX(limit / 4, left - SPX_MIN(*connections, left));
    *scenes = SPX_MIN(*scenes, SPX_MAX(for_scenes / FOR_A_SCENE, (size_t)1));
    *connections = SPX_MIN(*connections, left - SPX_MIN(*scenes * FOR_A_SCENE, left - 1));
    spx_log_line(SPX_LOG_WARN, "start",
                 "The limit on open files is %zu, which allows %zu connections and %zu open "
                 "scenes. Raise it to %zu (ulimit -n).",
                 limit, *connections, *scenes, wanted);
}
