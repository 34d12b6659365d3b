/* The client of a build without libcurl. It has every function, so that any build of the library
 * can stand in for any other, and no client can be made to call the rest with. */
#include "abi.h"

static spx_result_t refuse(void) {
    return spx_refuse(SPX_ERROR_UNSUPPORTED, "This libspinifex has no transport. Install libcurl, "
                                             "and build it with -Dtransport=enabled.");
}

spx_result_t spx_client_create(const spx_client_def_t *def, spx_client_t **out) {
    (void)def;
    SPX_REQUIRE(out);
    *out = NULL;
    return refuse();
}

void spx_client_destroy(spx_client_t *client) {
    (void)client;
}

spx_result_t spx_client_set_camera(spx_client_t *client, const spx_camera_t *camera) {
    (void)client, (void)camera;
    return refuse();
}

int32_t spx_client_poll(spx_client_t *client, spx_event_t *out) {
    (void)client, (void)out;
    return 0;
}

double spx_client_get_time(spx_client_t *client) {
    (void)client;
    return 0;
}

spx_result_t spx_client_request(spx_client_t *client, const char *method, const char *path,
                                const char *json, uint32_t *out_request) {
    (void)client, (void)method, (void)path, (void)json, (void)out_request;
    return refuse();
}
