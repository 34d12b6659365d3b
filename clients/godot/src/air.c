/* SpinifexNativeAir: the wind, the clock that it goes by, and the pushers with their trail. Its
 * uniforms count from the level's origin. */
#include "classes.h"

typedef struct air {
    spx_wind_t *wind;
    spx_clock_t *clock;
    spx_trample_t *trample;
} air;

static spx_wind_t *wind_of(void *self) {
    return ((air *)self)->wind;
}

static spx_trample_t *trample_of(void *self) {
    return ((air *)self)->trample;
}

static void clear(void *self) {
    const air *a = self;
    spx_wind_destroy(a->wind);
    spx_clock_destroy(a->clock);
    spx_trample_destroy(a->trample);
}

GD_FUNCTION(reset_wind) {
    air *a = self;
    spx_wind_destroy(a->wind);
    return spx_wind_create(&a->wind);
}

GD_FUNCTION(reset_clock) {
    air *a = self;
    spx_clock_destroy(a->clock);
    return spx_clock_create(&a->clock);
}

/* (cell, recovery) */
GD_FUNCTION(reset_trail) {
    air *a = self;
    spx_trample_def_t def = {sizeof def, in[0].number, in[1].number};
    spx_trample_t *made;
    GD_TRY(spx_trample_create(&def, &made));
    spx_trample_destroy(a->trample);
    a->trample = made;
    return SPX_SUCCESS;
}

/* (sent, server time, received) */
GD_FUNCTION(add_clock_sample) {
    return spx_clock_add_sample(((air *)self)->clock, in[0].number, in[1].number, in[2].number);
}

GD_FUNCTION(read_clock) {
    *out = gd_numbers(&(double){spx_clock_read(((air *)self)->clock, in[0].number)}, 1);
    return SPX_SUCCESS;
}

GD_FUNCTION(parse) {
    return spx_wind_parse(wind_of(self), in[0].items, in[0].count);
}

GD_FUNCTION(set_time) {
    return spx_wind_set_server_time(wind_of(self), in[0].number);
}

GD_FUNCTION(get_info) {
    static const gd_field fields[] = {GD_FIELD(spx_wind_info_t, event_count, GD_U32, 1),
                                      GD_FIELD(spx_wind_info_t, time_s, GD_F64, 1),
                                      {0}};
    spx_wind_info_t info = {.size = sizeof info};
    GD_TRY(spx_wind_get_info(wind_of(self), &info));
    *out = gd_record_of(fields, &info);
    return SPX_SUCCESS;
}

/* (x, height above the ground, z). Gives the velocity and the dust. */
GD_FUNCTION(evaluate) {
    float found[4];
    GD_TRY(spx_wind_evaluate(wind_of(self), in[0].xyz, 1, found));
    *out = gd_numbers((const double[]){found[0], found[1], found[2], found[3]}, 4);
    return SPX_SUCCESS;
}

GD_FUNCTION(patch) {
    *out = gd_bool(true);
    return spx_wind_patch(wind_of(self), in[0].text);
}

/* (JSON, the level's least corner, its greatest). Gives the id. */
GD_FUNCTION(start_event) {
    const double rect_m[] = {in[1].xyz[0], in[1].xyz[2], in[2].xyz[0], in[2].xyz[2]};
    char id[SPX_ID_SIZE];
    GD_TRY(spx_wind_start_event(wind_of(self), in[0].text, rect_m, id, sizeof id));
    *out = gd_text(id);
    return SPX_SUCCESS;
}

/* An event may have ended by itself, so that is no error. */
GD_FUNCTION(stop_event) {
    *out = gd_bool(spx_wind_stop_event(wind_of(self), in[0].text) == SPX_SUCCESS);
    return SPX_SUCCESS;
}

GD_FUNCTION(save) {
    const char *json;
    GD_TRY(spx_wind_save(wind_of(self), &json));
    *out = gd_text(json);
    return SPX_SUCCESS;
}

/* (slot, centre, radius, is airborne). A radius of 0 empties the slot. */
GD_FUNCTION(set_pusher) {
    const double *at_m = in[1].xyz;
    spx_pusher_t pusher = {
        sizeof pusher, in[3].number != 0, {at_m[0], at_m[1], at_m[2]}, in[2].number};
    return spx_trample_set_pusher(trample_of(self), (uint32_t)in[0].number,
                                  pusher.radius_m > 0 ? &pusher : NULL);
}

/* (centre, seconds). Gives whether there is any trail, without which shaders do not read it. */
GD_FUNCTION(update_trail) {
    float rows[SPX_PUSHER_FLOATS];
    GD_TRY(spx_trample_update(trample_of(self), in[0].xyz[0], in[0].xyz[2], in[1].number));
    GD_TRY(spx_trample_get_uniforms(trample_of(self), 0, 0, rows));
    *out = gd_bool(rows[1] > 0);
    return SPX_SUCCESS;
}

/* The rows of the wind, and then those of the pushers. */
GD_FUNCTION(get_uniforms) {
    float rows[SPX_UNIFORM_FLOATS + SPX_PUSHER_FLOATS];
    GD_TRY(spx_wind_get_uniforms(wind_of(self), 0, 0, rows));
    GD_TRY(spx_trample_get_uniforms(trample_of(self), 0, 0, rows + SPX_UNIFORM_FLOATS));
    *out = gd_floats(rows, GD_COUNT(rows));
    return SPX_SUCCESS;
}

GD_FUNCTION(get_gusts) {
    *out = gd_bytes(spx_wind_get_texture(wind_of(self)), 3 * SPX_TEXTURE_SIDE * SPX_TEXTURE_SIDE);
    return SPX_SUCCESS;
}

GD_FUNCTION(get_trail) {
    const uint8_t *texels = spx_trample_get_texture(trample_of(self));
    *out = gd_bytes(texels, texels ? 2 * SPX_TRAIL_SIDE * SPX_TRAIL_SIDE : 0);
    return SPX_SUCCESS;
}

static const gd_method METHODS[] = {
    {"reset_wind", "", 0, reset_wind},
    {"reset_clock", "", 0, reset_clock},
    {"reset_trail", "ff", 0, reset_trail},
    {"add_clock_sample", "fff", 0, add_clock_sample},
    {"read_clock", "f", 'f', read_clock},
    {"parse", "B", 0, parse},
    {"set_time", "f", 0, set_time},
    {"get_info", "", 'd', get_info},
    {"evaluate", "v", 'q', evaluate},
    {"patch", "s", 'b', patch},
    {"start_event", "svv", 's', start_event},
    {"stop_event", "s", 'b', stop_event},
    {"save", "", 's', save},
    {"set_pusher", "ivfb", 0, set_pusher},
    {"update_trail", "vf", 'b', update_trail},
    {"get_uniforms", "", 'F', get_uniforms},
    {"get_gusts", "", 'B', get_gusts},
    {"get_trail", "", 'B', get_trail},
    {0},
};

const gd_class gd_air_class = {"SpinifexNativeAir", sizeof(air), clear, METHODS};
