#include "support.h"

static const char BREEZE[] =
    "{\"model\":1,\"revision\":1,\"valid_from\":0,\"direction\":[1,0],\"speed\":5,\"gustiness\":0,"
    "\"seed\":7,\"clock\":{\"server\":0,\"local\":0,\"rate\":1},\"events\":[],"
    "\"flow\":[{\"start\":0,\"duration\":0,\"slope\":0,\"from\":[5,0],\"to\":[5,0],\"offset\":[0,0]"
    "}],"
    "\"gusts\":[{\"start\":0,\"duration\":0,\"slope\":0,\"from\":0,\"to\":0,\"seed\":7}]}";
static const char STORM[] = "{\"type\":\"dust_storm\",\"duration\":100}";
static const double RECT_M[] = {-50, -50, 50, 50};

static spx_wind_t *breeze_at(double time_s) {
    spx_wind_t *wind;
    succeed(spx_wind_create(&wind));
    succeed(spx_wind_parse(wind, BREEZE, strlen(BREEZE)));
    succeed(spx_wind_set_server_time(wind, time_s));
    return wind;
}

typedef struct air {
    float x, y, z, dust;
} air;

static air air_at(spx_wind_t *wind, double time_s) {
    float found[4];
    succeed(spx_wind_set_server_time(wind, time_s));
    succeed(spx_wind_evaluate(wind, (const double[]){0, 10, 0}, 1, found));
    return (air){found[0], found[1], found[2], found[3]};
}

static uint64_t revision_of(const spx_wind_t *wind) {
    spx_wind_info_t info = {.size = sizeof info};
    succeed(spx_wind_get_info(wind, &info));
    return info.revision;
}

TEST(a_game_steers_its_wind_and_a_player_or_a_saved_game_has_the_same) {
    spx_wind_t *host = breeze_at(10), *player = breeze_at(0), *loaded = breeze_at(500);
    char id[SPX_ID_SIZE];
    const char *saved;
    succeed_at_last(spx_wind_patch(host, "{\"direction\":[0,1],\"speed\":7}"),
                    revision_of(host) == 1);
    ck_assert(fabsf(air_at(host, 20).z - 7) < 1e-4);
    succeed_at_last(spx_wind_start_event(host, STORM, RECT_M, id, sizeof id),
                    revision_of(host) == 2);
    ck_assert(air_at(host, 70).dust > 0.5);
    succeed_at_last(spx_wind_save(host, &saved), true);
    succeed(spx_wind_parse(player, saved, strlen(saved)));
    succeed(spx_wind_patch(loaded, saved));
    float wanted = air_at(host, 75).z;
    ck_assert(air_at(player, 75).z == wanted && air_at(loaded, 505).z == wanted);
    succeed(spx_wind_stop_event(host, id));
    ck_assert(air_at(host, 95).dust == 0 && air_at(player, 95).dust > 0.5);
    spx_wind_destroy(host);
    spx_wind_destroy(player);
    spx_wind_destroy(loaded);
}
END_TEST

TEST(a_wind_that_refuses_to_be_steered_stays_as_it_was) {
    spx_wind_t *wind = breeze_at(10);
    char id[SPX_ID_SIZE];
    assert_refused(spx_wind_patch(wind, "{\"speed\":-1}"), SPX_ERROR_ARGUMENT, "speed");
    assert_refused(spx_wind_start_event(wind, "{}", RECT_M, id, sizeof id), SPX_ERROR_ARGUMENT,
                   "type");
    assert_refused(spx_wind_start_event(wind, STORM, RECT_M, id, 1), SPX_ERROR_ARGUMENT, "");
    assert_refused(spx_wind_stop_event(wind, "9"), SPX_ERROR_ARGUMENT, "no event");
    succeed(spx_wind_set_time(wind, 3));
    assert_refused(spx_wind_patch(wind, "{}"), SPX_ERROR_ARGUMENT, "spx_wind_set_server_time");
    ck_assert_uint_eq(revision_of(wind), 1);
    spx_wind_destroy(wind);
}
END_TEST
