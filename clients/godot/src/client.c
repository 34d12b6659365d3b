/* SpinifexNativeClient: one camera's view of a scene on a server. */
#include "classes.h"

typedef struct client {
    spx_client_t *handle;
} client;

static spx_client_t *handle_of(void *self) {
    return ((client *)self)->handle;
}

static void clear(void *self) {
    spx_client_destroy(handle_of(self));
}

static const char *unless_empty(const char *text) {
    return *text ? text : NULL;
}

/* (url, scene, token, room). Gives why it failed, or nothing. */
GD_FUNCTION(open_client) {
    spx_client_def_t def = {sizeof def, .url = in[0].text, .scene = in[1].text,
                            .token = unless_empty(in[2].text), .room = unless_empty(in[3].text)};
    if (spx_client_create(&def, &((client *)self)->handle) != SPX_SUCCESS) {
        *out = gd_text(spx_get_error());
    }
    return SPX_SUCCESS;
}

GD_FUNCTION(set_camera) {
    spx_camera_t camera = gd_read_camera(&in[0].value);
    return spx_client_set_camera(handle_of(self), &camera);
}

GD_FUNCTION(poll_event) {
    spx_event_t event = {.size = sizeof event};
    if (spx_client_poll(handle_of(self), &event)) {
        *out = gd_event_of(&event);
    }
    return SPX_SUCCESS;
}

GD_FUNCTION(get_time) {
    *out = gd_numbers(&(double){spx_client_get_time(handle_of(self))}, 1);
    return SPX_SUCCESS;
}

/* (path). Gives the number that its reply will have. */
GD_FUNCTION(fetch) {
    uint32_t request;
    GD_TRY(spx_client_request(handle_of(self), "GET", in[0].text, NULL, &request));
    *out = gd_int(request);
    return SPX_SUCCESS;
}

static const gd_method METHODS[] = {
    {"open", "ssss", 's', open_client}, {"set_camera", "d", 0, set_camera},
    {"poll", "", 'd', poll_event},      {"get_time", "", 'f', get_time},
    {"fetch", "s", 'i', fetch},         {0},
};

const gd_class gd_client_class = {"SpinifexNativeClient", sizeof(client), clear, METHODS};
