/* A gust, dust devil or dust storm: making one from a request, and its JSON. Times are wind time.
 */
#ifndef SPX_WIND_EVENT_H
#define SPX_WIND_EVENT_H

#include "core/base/buffer.h"
#include "core/base/json_read.h"

#define SPX_WIND_EVENT_TYPES "gust dust_devil dust_storm"
typedef enum spx_wind_event_type { SPX_GUST, SPX_DUST_DEVIL, SPX_DUST_STORM } spx_wind_event_type;

enum { SPX_WIND_ID_LENGTH = 20 };

typedef struct spx_wind_event {
    char id[SPX_WIND_ID_LENGTH + 1];
    spx_wind_event_type type;
    bool is_blast;     /* a gust that blows out from its centre */
    bool is_clockwise; /* a devil, seen from above */
    double start_s, duration_s, fade_in_s, fade_out_s;
    double cancelled_s;   /* when it began to fade early, or infinity */
    spx_point position_m; /* at start_s */
    spx_point direction;
    double speed_mps; /* of its travel */
    double radius_m, height_m;
    double strength_mps, dust;
} spx_wind_event;

double spx_wind_event_end_s(const spx_wind_event *event);

/* How much of it there is, from 0 to 1. */
double spx_wind_event_presence(const spx_wind_event *event, double time_s);

/* What a new event's defaults depend on. */
typedef struct spx_wind_setting {
    spx_rect scene;
    spx_point direction;
    double now_s;
    double start_s; /* by default */
} spx_wind_setting;

/* Fills all but the id. Faults go to the body's problem. */
spx_wind_event spx_wind_event_plan(spx_json body, const spx_wind_setting *setting);

/* Its members, into an object that the caller has opened. */
void spx_wind_event_write(const spx_wind_event *event, spx_buffer *out);

/* Reads what spx_wind_event_write wrote. Unless strict, it ignores unknown members, and returns
 * false with no fault for an unknown type. */
bool spx_wind_event_read(spx_json json, bool is_strict, spx_wind_event *out);

#endif
