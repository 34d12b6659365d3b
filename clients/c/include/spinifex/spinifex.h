/* libspinifex: vegetation and wind from a Spinifex server, a bake or a pack. MIT licence.
 *
 * Space    Metres, right-handed, Y up.
 * Errors   A function that returns spx_result_t leaves its handle as it was when it fails, and
 *          spx_get_error then names the cause and the mend. Bytes and JSON may be hostile. A handle
 *          must be one that was created and not yet destroyed; destroying NULL does nothing.
 * Structs  Zero one, and set its `size` to sizeof it, whether you or the library will fill it. Zero
 *          means the default. Fields are only ever added at the end, and each side ignores those
 *          that it does not know, so a program works with older and newer libraries.
 * Memory   The library copies what it keeps. What it points you at belongs to the handle.
 * Threads  There is nothing to initialise, and separate handles share nothing. Any number of
 *          threads may pass a handle as `const` at once; any other call needs it to itself. */
#ifndef SPINIFEX_H
#define SPINIFEX_H

#include <stddef.h>
#include <stdint.h>

#ifndef SPX_API
#if defined(__GNUC__)
#define SPX_API __attribute__((visibility("default")))
#else
#define SPX_API
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Errors --------------------------------------------------------------------------------- */

typedef int32_t spx_result_t;
enum {
    SPX_SUCCESS = 0,
    SPX_ERROR_ARGUMENT = 1,    /* the call was wrong */
    SPX_ERROR_DATA = 2,        /* the bytes are damaged, or of an unknown format */
    SPX_ERROR_MEMORY = 3,      /* memory ran out */
    SPX_ERROR_SYSTEM = 4,      /* a file could not be read, or a thread started */
    SPX_ERROR_UNSUPPORTED = 5, /* the library was built without what this needs */
    SPX_ERROR_BUSY = 6,        /* too many requests are open */
    SPX_ERROR_GAP = 7          /* a change of the state was missed */
};

/* The message of this thread's latest failure. Never NULL. */
SPX_API const char *spx_get_error(void);

/* Such as "1.2.3". */
SPX_API const char *spx_get_version(void);

/* ---- Memory --------------------------------------------------------------------------------- */

/* As realloc, and as free for a size of 0. It is called from any thread. */
typedef void *(*spx_resize_t)(void *user, void *block, size_t size);

/* Has all that the library keeps allocated through this, or with NULL by the C library. It is for
 * the whole process, so call it while no handle exists. The parsers and the transport still take
 * passing memory from the C library. */
SPX_API void spx_set_allocator(spx_resize_t resize, void *user);

/* ---- Buffers: the instances of one bin ------------------------------------------------------ */

typedef struct spx_buffer_t spx_buffer_t;

/* The sets. A far bin repeats the largest plants of a square of 256 m. */
enum { SPX_PLANTS = 0, SPX_GRASS = 1, SPX_FAR = 2 };

enum {
    SPX_RECORD_SIZE = 16, /* bytes; proto/buffer.md lays a record out */
    SPX_MATRIX_FLOATS = 16,
    SPX_ID_SIZE = 160 /* holds any instance's id, and its NUL */
};

typedef struct spx_buffer_info_t {
    uint32_t size;
    uint32_t set, lod;
    int32_t x, z; /* the bin's index */
    uint32_t bin_size_m;
    uint32_t count, batch_count;
    double corner_m[3];  /* in the world; records count from it */
    float bounds_m[6];   /* in the world, least x, y, z and then greatest, with room to sway */
    uint64_t hash;       /* of the bytes that it was created from */
    const void *records; /* count * SPX_RECORD_SIZE bytes, for the GPU as they are */

    /* Of a far bin, else NULL: a byte for each record. Add 64 m * (byte & 15) to the record's x,
     * and 64 m * (byte >> 4) to its z. Matrices and ids have that done. */
    const uint8_t *cells;
} spx_buffer_info_t;

/* A run of instances that share a model: one instanced draw. */
typedef struct spx_batch_t {
    uint32_t size;
    uint32_t variant;
    uint32_t first, count;
    const char *species; /* "layer/species", a key of the scene's species table */
} spx_batch_t;

/* Decodes a `packed` buffer. Grass that is finer than `lod` is thinned to that level, so pass the
 * `lod` of the event that asked for it, or 0 to keep everything. */
SPX_API spx_result_t spx_buffer_create(const void *data, size_t size, uint32_t lod,
                                       spx_buffer_t **out);
SPX_API void spx_buffer_destroy(spx_buffer_t *buffer);

SPX_API spx_result_t spx_buffer_get_info(const spx_buffer_t *buffer, spx_buffer_info_t *out);
SPX_API spx_result_t spx_buffer_get_batch(const spx_buffer_t *buffer, uint32_t index,
                                          spx_batch_t *out);

/* Writes SPX_MATRIX_FLOATS for each of `count` instances: a row-major 3x4 transform, then vigour
 * (0 to 1, for tint), wind phase (0 to 1), scale and 0. Positions count from the world point
 * origin_m[3], or from the bin's corner if that is NULL. */
SPX_API spx_result_t spx_buffer_get_matrices(const spx_buffer_t *buffer, uint32_t first,
                                             uint32_t count, const double *origin_m, float *out);

/* The id by which the server knows an instance, at any level of detail and bin size. */
SPX_API spx_result_t spx_buffer_get_id(const spx_buffer_t *buffer, uint32_t index, char *out,
                                       size_t capacity);

/* A bundle is the reply of POST buffers. Finding one of its buffers checks that buffer's hash. */
SPX_API spx_result_t spx_bundle_get_count(const void *data, size_t size, uint32_t *out_count);
SPX_API spx_result_t spx_bundle_find(const void *data, size_t size, uint32_t index,
                                     size_t *out_offset, size_t *out_size);

/* ---- Wind ----------------------------------------------------------------------------------- */

/* A wind document, and the moment at which it stands. */
typedef struct spx_wind_t spx_wind_t;

enum {
    SPX_UNIFORM_FLOATS = 780, /* the whole of the reference shaders' array `spxWind` */
    SPX_TEXTURE_SIDE = 256
};

typedef struct spx_wind_info_t {
    uint32_t size;
    uint32_t event_count; /* gusts, devils and storms under way */
    uint64_t revision;    /* 0 until a document is parsed */
    double valid_from_s;  /* the wind time from which the document is exact */
    double time_s;        /* the wind time at which it stands */
    double mean_mps[2];   /* x and z at 10 m, without gusts or events */
    double gustiness;     /* 0 to 1 */
    double offset_m[2];   /* how far the mean wind has carried the gusts, in x and z */
    double dust;          /* what the mean wind lifts by itself, from 0 to 1 */
} spx_wind_info_t;

enum { SPX_WIND_GUST = 0, SPX_WIND_DUST_DEVIL = 1, SPX_WIND_DUST_STORM = 2 };

/* An event that is under way, for its particles and sounds. */
typedef struct spx_wind_event_t {
    uint32_t size;
    uint32_t type;
    double centre_m[2];  /* x and z, now; of a storm, a point on its front */
    double direction[2]; /* of unit length */
    double radius_m, height_m;
    double strength_mps, dust; /* at their full: multiply by `presence` */
    double presence;           /* from 0 to 1, as it fades in and out */
    double age_s, duration_s;
    uint32_t is_clockwise; /* of a dust devil */
} spx_wind_event_t;

/* It is dead calm until it is given a document. */
SPX_API spx_result_t spx_wind_create(spx_wind_t **out);
SPX_API void spx_wind_destroy(spx_wind_t *wind);

/* Takes a new document. It stands at the time last set, or at its valid_from_s if none was. */
SPX_API spx_result_t spx_wind_parse(spx_wind_t *wind, const void *json, size_t size);

/* Call one of these each frame. Server time goes through the document's pauses and slow motion, and
 * keeps all clients in step. Wind time is for a game that keeps its own, as with a bake. */
SPX_API spx_result_t spx_wind_set_server_time(spx_wind_t *wind, double server_time_s);
SPX_API spx_result_t spx_wind_set_time(spx_wind_t *wind, double wind_time_s);

SPX_API spx_result_t spx_wind_get_info(const spx_wind_t *wind, spx_wind_info_t *out);

/* `index` is below the info's event_count. Storms come first. */
SPX_API spx_result_t spx_wind_get_event(const spx_wind_t *wind, uint32_t index,
                                        spx_wind_event_t *out);

/* Reads three numbers a point: x, the height above the ground, and z. Writes four: the velocity's
 * x, y and z in m/s, and the dust from 0 to 1. It allocates nothing. */
SPX_API spx_result_t spx_wind_evaluate(const spx_wind_t *wind, const double *points_m, size_t count,
                                       float *out);

/* Fills SPX_UNIFORM_FLOATS for shaders whose positions count from this origin, near the camera. */
SPX_API spx_result_t spx_wind_get_uniforms(const spx_wind_t *wind, double origin_x_m,
                                           double origin_z_m, float *out);

/* The shaders' `spxGusts`: SPX_TEXTURE_SIDE squared texels of 8-bit RGB. Sample it bilinear and
 * repeating, and not as sRGB. */
SPX_API const uint8_t *spx_wind_get_texture(const spx_wind_t *wind);

/* For a game that steers its own wind. They need a document, and act at the time last set, which
 * they take for the server's. Each does as its route does: PUT wind, POST wind/events in a scene of
 * rect_m[4], and DELETE wind/events/ID. SPX_ID_SIZE holds an event's id. */
SPX_API spx_result_t spx_wind_patch(spx_wind_t *wind, const char *json);
SPX_API spx_result_t spx_wind_start_event(spx_wind_t *wind, const char *json, const double *rect_m,
                                          char *out_id, size_t capacity);
SPX_API spx_result_t spx_wind_stop_event(spx_wind_t *wind, const char *id);

/* The document with its wind `time`, which holds until the next call. Players give it to
 * spx_wind_parse, and a saved game to spx_wind_patch. */
SPX_API spx_result_t spx_wind_save(spx_wind_t *wind, const char **out_json);

/* ---- Trampling: pushers that part grass and shrubs, and their trail; see proto/trample.md --- */

typedef struct spx_trample_t spx_trample_t;

enum {
    SPX_PUSHERS = 16,
    SPX_PUSHER_FLOATS = 72, /* the whole of the reference shaders' array `spxPushers` */
    SPX_TRAIL_SIDE = 256
};

typedef struct spx_trample_def_t {
    uint32_t size;
    double cell_m;     /* of the trail map, from 0.05 to 4; 0.25 by default, so it spans 64 m */
    double recovery_s; /* how long flattened plants take to stand again; 12 by default */
} spx_trample_def_t;

/* A ball, such as a player's legs or a wheel. */
typedef struct spx_pusher_t {
    uint32_t size;
    uint32_t is_airborne; /* it then parts what it touches, but leaves no trail */
    double centre_m[3];   /* in the world */
    double radius_m;      /* up to 16; 0.5 by default */
} spx_pusher_t;

/* `def` may be NULL for the defaults. */
SPX_API spx_result_t spx_trample_create(const spx_trample_def_t *def, spx_trample_t **out);
SPX_API void spx_trample_destroy(spx_trample_t *trample);

/* Puts a pusher in a slot below SPX_PUSHERS, or with NULL empties the slot. Keep each to its slot,
 * since its trail runs on from where that slot was at the last update. */
SPX_API spx_result_t spx_trample_set_pusher(spx_trample_t *trample, uint32_t slot,
                                            const spx_pusher_t *pusher);

/* Call it each frame. Centres the trail map on a place, such as the player's, lets plants recover
 * for `elapsed_s`, and lays the pushers' trails. It allocates nothing. */
SPX_API spx_result_t spx_trample_update(spx_trample_t *trample, double centre_x_m,
                                        double centre_z_m, double elapsed_s);

/* Fills SPX_PUSHER_FLOATS, for the same origin as the wind's uniforms. */
SPX_API spx_result_t spx_trample_get_uniforms(const spx_trample_t *trample, double origin_x_m,
                                              double origin_z_m, float *out);

/* The shaders' `spxTrail`: SPX_TRAIL_SIDE squared texels of 8-bit RG, to upload after an update.
 * Sample it bilinear and repeating, and not as sRGB. While float 1 of the uniforms is 0 there is no
 * trail, and the shaders do not read it. */
SPX_API const uint8_t *spx_trample_get_texture(const spx_trample_t *trample);

/* ---- The clock: server time, from a steady local clock of your choice ----------------------- */

typedef struct spx_clock_t spx_clock_t;

SPX_API spx_result_t spx_clock_create(spx_clock_t **out);
SPX_API void spx_clock_destroy(spx_clock_t *clock);

/* One round trip: you asked at sent_s, and were told server_time_s at received_s. Give a few to
 * begin with, and one now and then. The quickest of the recent ones is believed. */
SPX_API spx_result_t spx_clock_add_sample(spx_clock_t *clock, double sent_s, double server_time_s,
                                          double received_s);

/* The server's time, or 0 before any sample. It slews to each new estimate, and never runs back. */
SPX_API double spx_clock_read(spx_clock_t *clock, double local_s);

/* ---- Cameras and events --------------------------------------------------------------------- */

enum {
    SPX_CAMERA_PERSPECTIVE = 0,
    SPX_CAMERA_ORTHOGRAPHIC = 1,
    SPX_CAMERA_MATRIX_GL = 2,      /* view_projection, with depth from -1 (near) to 1 */
    SPX_CAMERA_MATRIX_D3D = 3,     /* from 0 to 1, as in Vulkan and Metal too */
    SPX_CAMERA_MATRIX_REVERSED = 4 /* from 1 to 0 */
};

typedef struct spx_camera_t {
    uint32_t size;
    uint32_t type;

    /* Perspective and orthographic cameras. */
    double position_m[3], target_m[3];
    double up[3];          /* +Y by default */
    double fov_y_deg;      /* a perspective camera needs it */
    double ortho_height_m; /* an orthographic one needs it: the screen's full height */
    double aspect;         /* 16/9 by default */
    double near_m, far_m;  /* 0 and 1,000 by default; far_m may be infinite */

    /* The others: projection times view, column by column. The far plane may be infinite. */
    double view_projection[16];

    double margin_m;          /* taken in around the view, for shadow casters */
    double plants_distance_m; /* no limit by default */
    double grass_distance_m;  /* 120 by default in perspective, and otherwise no limit */
    double detail;            /* 2 picks levels as if all were twice as large on screen */
    uint32_t sets;            /* bits, such as 1 << SPX_PLANTS; all by default */
    uint32_t budget;          /* of instances, which distant bins give up first; none by default */
    uint32_t far_bins;        /* 1 gets distant ground as far bins: see `far_x` in an event */
} spx_camera_t;

enum { SPX_REQUEST_SIZE = 2048 }; /* holds any camera's JSON, and its NUL */

/* The body of POST visible, for an engine with its own HTTP. */
SPX_API spx_result_t spx_camera_get_request(const spx_camera_t *camera, char *out, size_t capacity);

/* Pass over types that you do not know. */
enum {
    /* From a view, a client or a world. */
    SPX_EVENT_LOAD = 1,       /* put this bin in `slot`, in place of anything there */
    SPX_EVENT_DROP = 2,       /* free what is in `slot` */
    SPX_EVENT_VIEW_READY = 3, /* you have had every load and drop for the latest camera */

    /* From a client; a world has the scene, the wind and refusals. All but the first have `data`.
     */
    SPX_EVENT_CONNECTED = 4,
    SPX_EVENT_DISCONNECTED = 5,  /* why, in words; it keeps trying, and what you hold stays good */
    SPX_EVENT_SCENE = 6,         /* JSON with the species table; anything may have changed */
    SPX_EVENT_WIND = 7,          /* the newest document, for spx_wind_parse or for relaying */
    SPX_EVENT_CHANGE = 8,        /* the stream's `change` message; bins follow by themselves */
    SPX_EVENT_REPLY = 9,         /* to `request`: the body, or why there is none if `status` is 0 */
    SPX_EVENT_VIEW_REFUSED = 10, /* why this camera cannot be served, in words */
    SPX_EVENT_STATE = 11         /* of a room, for spx_state_receive or for relaying; bins follow */
};

/* Its pointers hold until the next call on the handle that is not `const`; for a client or a
 * world, until the next poll. */
typedef struct spx_event_t {
    uint32_t size;
    uint32_t type;

    /* A load or a drop. A bin keeps its slot until it is dropped. Slots are reused, and stay below
     * the most bins that were ever held at once, so they can index an array. */
    uint32_t slot;
    int32_t x, z;
    uint32_t set, lod;
    uint32_t count;       /* of the bin's instances; for SPX_EVENT_VIEW_READY, of the view's */
    uint32_t over_budget; /* for SPX_EVENT_VIEW_READY: 1 if the coarsest levels do not fit */
    uint32_t request;     /* as spx_client_request gave it */
    uint32_t status;      /* HTTP's, of a reply or a refusal; 0 if there was no answer */
    uint32_t data_size;
    uint64_t hash; /* of the bin's bytes */

    /* A view's load says where its buffer is: a path in the bake, or a URL under the scene's. */
    const char *path;

    /* A client's or a world's load has the buffer itself. A NUL follows text, so it is a C string.
     */
    const void *data;

    /* A load's, to cull by. They are the buffer's own, widened to hold any model that is larger
     * than its species says. */
    float bounds_m[6];

    /* A load's or a drop's: the far bin that covers this bin, or its own x and z if it is one.
     * While you hold a far bin, draw no other bin that it covers. No ground is then ever drawn
     * twice, or left bare, as it passes between the two kinds. */
    int32_t far_x, far_z;
} spx_event_t;

/* ---- Levels: how to draw each instance ------------------------------------------------------ */

enum { SPX_LOOK_LEVELS = 8 };

/* One of a species' `looks`, from the species table. */
typedef struct spx_look_t {
    uint32_t size;
    uint32_t level_count;
    float bounds_m[6];
    float screen_sizes[SPX_LOOK_LEVELS]; /* the `screen_size` of each of its `levels` */
} spx_look_t;

/* All of a camera that levels depend on. Get it once a frame. */
typedef struct spx_viewpoint_t {
    uint32_t size;
    uint32_t is_orthographic;
    double eye_m[3];
    double magnification;    /* the share of the screen's height that 1 m takes, at 1 m */
    uint32_t is_for_shadows; /* yours to set: 1 picks coarser levels, and ends them sooner */
} spx_viewpoint_t;

SPX_API spx_result_t spx_camera_get_viewpoint(const spx_camera_t *camera, spx_viewpoint_t *out);

/* Give each pixel a threshold from 0 up to 1, from any dither pattern. Below `split` it shows
 * `level`, from there to `shown` the next level, and above that nothing. To do without fades, use a
 * threshold of 0.5 throughout. */
typedef struct spx_level_t {
    uint32_t size;
    uint32_t level;
    float split, shown;
} spx_level_t;

/* For one instance, or a small group, rooted at position_m[3] in the world. */
SPX_API spx_result_t spx_look_choose_level(const spx_look_t *look, const spx_viewpoint_t *viewpoint,
                                           const double *position_m, double scale,
                                           spx_level_t *out);

/* One instance at one level, on the pixels whose threshold is from `from` up to `to`. It comes in
 * arrays, so it has no size, and will never grow. */
typedef struct spx_draw_t {
    uint32_t index; /* of its record in the buffer */
    float from, to;
} spx_draw_t;

/* The same for every instance of a batch. `out_draws` has room for twice the batch's count, and
 * `out_starts` for SPX_LOOK_LEVELS + 1. The draws of level i are from out_starts[i] up to
 * out_starts[i + 1]. It allocates nothing. */
SPX_API spx_result_t spx_buffer_sort_by_level(const spx_buffer_t *buffer, uint32_t batch,
                                              const spx_look_t *look,
                                              const spx_viewpoint_t *viewpoint,
                                              spx_draw_t *out_draws, uint32_t *out_starts);

/* The same rule for a shader to apply, so that fades go on between two sorts. With `m` as in
 * "Choosing levels" in docs/renderers.md, each pair is a ramp from 0 at its first m to 1 at its
 * second. The level takes the thresholds from shown * finer up to shown * own. */
typedef struct spx_level_range_t {
    uint32_t size;
    float finer[2], own[2], shown[2];
} spx_level_range_t;

SPX_API spx_result_t spx_look_get_range(const spx_look_t *look, uint32_t level,
                                        uint32_t is_for_shadows, spx_level_range_t *out);

/* ---- Views: which bins to load, and which to drop ------------------------------------------- */

typedef struct spx_view_t spx_view_t;

SPX_API spx_result_t spx_view_create(spx_view_t **out);
SPX_API void spx_view_destroy(spx_view_t *view);

/* Wants the bins of a server's manifest, and no others. One with a `rect` replaces only the wants
 * that overlap that. For a bake, see spx_bake_cull. */
SPX_API spx_result_t spx_view_set_manifest(spx_view_t *view, const void *json, size_t size);

/* Gives 1 and the next step from what you hold to what is wanted, or 0 if there is none (or `out`
 * lacks its size). Drops come first, then loads from near to far; but a bin that gives way to a far
 * one, or the other way round, is dropped only after those loads. Take as few a frame as you like:
 * steps that a later update makes needless never come. */
SPX_API int32_t spx_view_poll(spx_view_t *view, spx_event_t *out);

/* Says that a load failed, so that the next update asks for it again. The slot stays the bin's. */
SPX_API spx_result_t spx_view_retry(spx_view_t *view, uint32_t slot);

/* ---- Lists: what to draw at each level, for shaders/levels.glsl to choose among -------------- */

/* All of a camera that lists depend on: two rows of the shader's `spxEyes`. It will never grow. */
typedef struct spx_eye_t {
    float position_m[3], magnification;
    float axis[3], reach_m; /* orthographic: its line of sight, and half its diagonal; else zeros */
} spx_eye_t;

enum {
    SPX_EYES = 4,
    SPX_GRASS_END_M = 160 /* no grass is listed where the screen's height spans this or more */
};

SPX_API spx_result_t spx_camera_get_eye(const spx_camera_t *camera, spx_eye_t *out);

/* The greatest share of a screen's height that a list allows a metre within bounds_m[6] to take. */
SPX_API spx_result_t spx_eyes_measure(const spx_eye_t *eyes, uint32_t count, const float *bounds_m,
                                      float *out_magnification);

typedef struct spx_list_def_t {
    uint32_t size;
    uint32_t level, is_for_shadows;
    uint32_t eye_count; /* up to SPX_EYES; the one that sees an instance largest counts */
    const spx_eye_t *eyes;
    const spx_look_t *look;
} spx_list_def_t;

/* The instances of a batch that may need a level while each eye moves by up to 2 m, and while they
 * grow or shrink on screen by up to 15% besides. Perspective eyes may turn freely. `out` has room
 * for the whole batch, and gets matrices in the world, as from spx_buffer_get_matrices. But their
 * last two floats are the shader's `rank` and `ends`. It allocates nothing. */
SPX_API spx_result_t spx_buffer_list_level(const spx_buffer_t *buffer, uint32_t batch,
                                           const spx_list_def_t *def, float *out,
                                           uint32_t *out_count);

/* ---- Bakes: a scene as static files --------------------------------------------------------- */

typedef struct spx_bake_t spx_bake_t;

typedef struct spx_bake_def_t {
    uint32_t size;
    const char *folder; /* that holds bake.json */

    /* In place of `folder`, for an archive: gives the file at a path in the bake, or NULL. The
     * bytes must last until it is called again. It runs within your own calls on the bake. A cull
     * asks for every file that it lacks before it fails, so you can fetch those and cull again. */
    const void *(*read)(void *user, const char *path, size_t *out_size);
    void *user;
} spx_bake_def_t;

typedef struct spx_bake_info_t {
    uint32_t size;
    uint32_t bin_size_m;
    const char *scene_path; /* JSON, with the species table */
    const char *wind_path;  /* for spx_wind_parse */
} spx_bake_info_t;

SPX_API spx_result_t spx_bake_create(const spx_bake_def_t *def, spx_bake_t **out);
SPX_API void spx_bake_destroy(spx_bake_t *bake);

SPX_API spx_result_t spx_bake_get_info(const spx_bake_t *bake, spx_bake_info_t *out);

/* Makes the view want what the camera sees: the bins and levels that a server would choose. It
 * reads one file for each region that has come into sight. */
SPX_API spx_result_t spx_bake_cull(spx_bake_t *bake, const spx_camera_t *camera, spx_view_t *view);

/* Reads any file of the bake, and checks it against the hash in its name. The bytes hold until the
 * next call on the bake that is not `const`. */
SPX_API spx_result_t spx_bake_read(spx_bake_t *bake, const char *path, const void **out_data,
                                   size_t *out_size);

/* ---- Worlds: a pack, grown and edited in this process --------------------------------------- */

/* It grows the same bytes as a server would. Growth is in the background, so only the calls that
 * say so wait for it. */
typedef struct spx_world_t spx_world_t;

typedef struct spx_world_def_t {
    uint32_t size;

    /* How many tasks may run at once. By default one for each core, up to 4. */
    uint32_t threads;

    /* What `spinifex pack` wrote: the path of the file, or else its bytes. */
    const char *path;
    const void *data;
    size_t data_size;

    /* For bins that it has grown, besides those in view; 128 MiB by default. */
    size_t cache_bytes;

    /* In place of threads of its own, for a job system: have `task(argument)` run once, soon. It is
     * called from your thread and from within tasks. No task waits for one that has not begun. A
     * task takes up to a few tenths of a second, and 512 KiB of stack. Where there are no threads,
     * run it at once. */
    void (*run_task)(void *user, void (*task)(void *argument), void *argument);
    void *user;
} spx_world_def_t;

typedef struct spx_world_info_t {
    uint32_t size;
    uint32_t bin_size_m;
    double rect_m[4];     /* least x and z, and then greatest */
    uint64_t cache_bytes; /* in use */
    uint32_t is_growing;  /* 1 while its view is unfinished, so that later polls will give more */
} spx_world_info_t;

/* It reads the whole level, and grows nothing. */
SPX_API spx_result_t spx_world_create(const spx_world_def_t *def, spx_world_t **out);

/* Stops its growth, and waits for every task that it has handed out. */
SPX_API void spx_world_destroy(spx_world_t *world);

SPX_API spx_result_t spx_world_get_info(const spx_world_t *world, spx_world_info_t *out);

/* As for a client: set the camera and poll, every frame if you like. The scene and the wind come
 * first. Then come drops, and loads from near to far, after each new camera and each edit. A camera
 * that never rests gets its loads, but no SPX_EVENT_VIEW_READY. */
SPX_API spx_result_t spx_world_set_camera(spx_world_t *world, const spx_camera_t *camera);
SPX_API int32_t spx_world_poll(spx_world_t *world, spx_event_t *out);

/* Each takes the JSON body of POST paint or PATCH objects, or an instance's id. A world has no
 * history, so give a stroke whole, with no `id`. out_dirty_m[4], which may be NULL, gets the rect
 * in which instances may have changed, or zeros. The pack is left as it is. */
SPX_API spx_result_t spx_world_paint(spx_world_t *world, const char *json, double *out_dirty_m);
SPX_API spx_result_t spx_world_patch_objects(spx_world_t *world, const char *json,
                                             double *out_dirty_m);
SPX_API spx_result_t spx_world_remove_instance(spx_world_t *world, const char *id,
                                               double *out_dirty_m);
SPX_API spx_result_t spx_world_restore_instance(spx_world_t *world, const char *id,
                                                double *out_dirty_m);

/* The ground, as GET terrain gives it: `rows` rows along +Z, each of `columns` heights along +X,
 * with the outermost on the edges of rect_m[4]. Each count is from 2 to 8,192. A hole is NAN. */
SPX_API spx_result_t spx_world_get_heights(const spx_world_t *world, const double *rect_m,
                                           uint32_t columns, uint32_t rows, float *out_m);

/* Waits. The ground's colour, as GET preview.png?view=ground gives it, over the square of side_m
 * whose least corner is (x_m, z_m): `side` rows of `side` texels of 8-bit sRGB, 3 bytes each.
 * `side` is up to 1,024. Texels of up to 3 m grow the ground under them. */
SPX_API spx_result_t spx_world_get_ground_colors(const spx_world_t *world, double x_m, double z_m,
                                                 double side_m, uint32_t side, uint8_t *out);

/* What each of the next four gives holds until the next call of one of them. */

/* A file of the pack, such as the model "species/vegetation/mulga/0.glb". */
SPX_API spx_result_t spx_world_read(spx_world_t *world, const char *path, const void **out_data,
                                    size_t *out_size);

/* Waits. One bin's buffer, for spx_buffer_create. */
SPX_API spx_result_t spx_world_get_bin(spx_world_t *world, int32_t x, int32_t z, uint32_t set,
                                       uint32_t lod, const void **out_data, size_t *out_size);

/* Waits. The JSON of GET explain: why each species does or does not grow there. */
SPX_API spx_result_t spx_world_explain(spx_world_t *world, double x_m, double z_m,
                                       const char **out_json);

/* A JSON array of the roads, buildings and other shapes that touch rect_m[4], each as GET objects
 * gives it. */
SPX_API spx_result_t spx_world_list_clearings(spx_world_t *world, const double *rect_m,
                                              const char **out_json);

/* It holds while it is being visited. */
typedef struct spx_instance_t {
    uint32_t size;
    uint32_t variant;
    double position_m[3];
    double yaw_deg, scale;
    const char *species, *id;
    uint32_t is_solid;
} spx_instance_t;

typedef int32_t (*spx_instance_visitor_t)(void *user, const spx_instance_t *instance);

/* Waits. Visits the instances of some sets (bits, as for a camera) within rect_m[4], on this
 * thread, until `visit` gives 0. It must not call the world. */
SPX_API spx_result_t spx_world_visit_instances(spx_world_t *world, const double *rect_m,
                                               uint32_t sets, spx_instance_visitor_t visit,
                                               void *user);

/* ---- Colliders and queries: what a world's plants block and hide ---------------------------- */

/* They answer as POST query does. On ground that is new, each waits while what it needs is grown.
 * On ground that is in the cache, none allocates. Lengths may be up to 4,096 m. A `species` holds
 * until the world is next edited. */

enum {
    SPX_SHAPE_CYLINDER = 1,
    SPX_SHAPE_CAPSULE = 2,
    SPX_SHAPE_SPHERE = 3,
    SPX_SHAPE_BOX = 4,
    SPX_SHAPE_HULL = 5 /* of a collider's `points` */
};

typedef struct spx_shape_t {
    uint32_t size;
    uint32_t type;
    double center_m[3];
    double rotation[4]; /* a quaternion: x, y, z and w */
    double radius_m;
    double height_m;  /* of a cylinder or capsule, along its own Y, from end to end */
    double size_m[3]; /* of a box, from side to side */
} spx_shape_t;

/* It holds while it is being visited. */
typedef struct spx_collider_t {
    uint32_t size;
    uint32_t variant;
    const spx_shape_t *shape; /* in the world, with `scale` applied */
    const char *species;
    double root_m[3], scale; /* of its instance */

    /* A hull's x, y and z for each point, from the shape's centre, before `scale` and the rotation.
     * They are the same for each instance of a species and variant. */
    const float *points;
    uint32_t point_count;
} spx_collider_t;

/* Gives 0 to stop. It may make only `const` calls on the world. */
typedef int32_t (*spx_collider_visitor_t)(void *user, const spx_collider_t *collider);

/* Visits the colliders of the instances that are rooted in a bin, for a physics engine. */
SPX_API spx_result_t spx_world_visit_colliders(const spx_world_t *world, int32_t x, int32_t z,
                                               spx_collider_visitor_t visit, void *user);

/* Visits the colliders that touch a shape, which is not a hull. */
SPX_API spx_result_t spx_world_visit_overlaps(const spx_world_t *world, const spx_shape_t *shape,
                                              spx_collider_visitor_t visit, void *user);

enum { SPX_RAY_COLLIDERS = 1, SPX_RAY_TERRAIN = 2, SPX_RAY_FOLIAGE = 4 };

typedef struct spx_hit_t {
    uint32_t size;
    uint32_t met; /* SPX_RAY_COLLIDERS or SPX_RAY_TERRAIN; or 0, and it is at the ray's end */
    double position_m[3], normal[3], distance_m;
    double visibility;   /* from 0 to 1, through the foliage before that */
    double root_m[3];    /* of the instance that it hit */
    const char *species; /* of that, or NULL */
} spx_hit_t;

/* Reads six numbers a ray: the x, y and z that it is from, and then to. `meets` has SPX_RAY_ bits,
 * or is 0 for all. `out` is an array of `count`, of which only the first needs its size set. */
SPX_API spx_result_t spx_world_cast_rays(const spx_world_t *world, const double *rays_m,
                                         size_t count, uint32_t meets, spx_hit_t *out);

typedef struct spx_cover_t {
    uint32_t size;
    double hidden, canopy; /* from 0 to 1: from the sides, and from above */
    double grass_height_m;
    double y_m; /* of the feet */
} spx_cover_t;

/* Reads four numbers a person: the x, y and z of the feet, and the height. A y of NAN stands them
 * on the ground. `out` is as for rays. */
SPX_API spx_result_t spx_world_get_cover(const spx_world_t *world, const double *points_m,
                                         size_t count, spx_cover_t *out);

/* The id of the instance that has this species and root_m[3]. */
SPX_API spx_result_t spx_format_id(const char *species, const double *root_m, char *out,
                                   size_t capacity);

/* ---- States: what one match has felled, swapped, cut and burnt; see proto/state.md ---------- */

typedef struct spx_state_t spx_state_t;

typedef struct spx_state_info_t {
    uint32_t size;
    uint32_t instance_count, area_count;
    uint64_t revision;
} spx_state_info_t;

/* It starts empty, at revision 0. Text that it gives holds until it next gives some. */
SPX_API spx_result_t spx_state_create(spx_state_t **out);
SPX_API void spx_state_destroy(spx_state_t *state);

SPX_API spx_result_t spx_state_get_info(const spx_state_t *state, spx_state_info_t *out);

/* Each takes the next revision if it changes anything: one takes the body of PATCH state, and the
 * other a saved state. `out_message`, which may be NULL, gets the change, to send to players. */
SPX_API spx_result_t spx_state_patch(spx_state_t *state, const char *json,
                                     const char **out_message);
SPX_API spx_result_t spx_state_load(spx_state_t *state, const void *json, size_t size,
                                    const char **out_message);

/* The whole state. It is a saved game, and also the message for a player who joins. */
SPX_API spx_result_t spx_state_save(spx_state_t *state, const char **out_json);

/* Takes a message from those three, or from the stream. A change that it has had is passed over.
 * If one before it was missed, it gives SPX_ERROR_GAP: ask for the whole. */
SPX_API spx_result_t spx_state_receive(spx_state_t *state, const void *message, size_t size);

/* Each takes the state as it is now, or with NULL none, so call it again after a change. The bins
 * that differ are then loaded again, and no others. A client does this itself, for its room.
 *
 * A world applies it to its buffers, instances, colliders and queries. A bake applies it in
 * spx_bake_read, and passes it to the view in spx_bake_cull. */
SPX_API spx_result_t spx_world_set_state(spx_world_t *world, const spx_state_t *state);
SPX_API spx_result_t spx_bake_set_state(spx_bake_t *bake, const spx_state_t *state);

/* Waits. A JSON array of the ids in the world's state whose plant does not grow, or whose swap
 * cannot be shown. It holds as that of spx_world_explain does. */
SPX_API spx_result_t spx_world_list_missing(spx_world_t *world, const char **out_json);

/* For an engine that fetches buffers itself. Give the view the scene's JSON, and then states. Pass
 * each `packed` buffer through the third, which gives `data` itself or bytes that hold until it is
 * next called. */
SPX_API spx_result_t spx_view_set_scene(spx_view_t *view, const void *json, size_t size);
SPX_API spx_result_t spx_view_set_state(spx_view_t *view, const spx_state_t *state);
SPX_API spx_result_t spx_view_apply_state(spx_view_t *view, const void *data, size_t size,
                                          const void **out_data, size_t *out_size);

/* ---- Clients: a live scene ------------------------------------------------------------------ */

/* It has a thread of its own for all that may wait, so none of these calls does. */
typedef struct spx_client_t spx_client_t;

typedef struct spx_client_def_t {
    uint32_t size;
    uint32_t timeout_ms; /* the silence after which a request fails; 30,000 by default */
    const char *url;     /* "http://127.0.0.1:7470" by default */
    const char *scene;
    const char *room;  /* whose wind and state to follow; the scene's own by default */
    const char *token; /* if the server wants one */
} spx_client_def_t;

/* It succeeds with no server there: events say how the connection fares. */
SPX_API spx_result_t spx_client_create(const spx_client_def_t *def, spx_client_t **out);

/* Abandons requests that have had no reply. */
SPX_API void spx_client_destroy(spx_client_t *client);

/* Call it every frame if you like. No bins come until the first call. */
SPX_API spx_result_t spx_client_set_camera(spx_client_t *client, const spx_camera_t *camera);

/* Gives 1 and the next event, or 0 if there is none yet (or `out` lacks its size). The scene comes
 * before any bin. A client that is not polled stops fetching, and keeps only the newest news. */
SPX_API int32_t spx_client_poll(spx_client_t *client, spx_event_t *out);

/* The server's time, which is known before the first wind comes, and 0 until it is. */
SPX_API double spx_client_get_time(spx_client_t *client);

/* Sends a request, once, after those before it have been answered. `path` is under the scene's URL
 * ("wind/events?room=a"), or under the server's if it starts with '/'. `json` and out_request may
 * be NULL. Each request gets one SPX_EVENT_REPLY. */
SPX_API spx_result_t spx_client_request(spx_client_t *client, const char *method, const char *path,
                                        const char *json, uint32_t *out_request);

#ifdef __cplusplus
}
#endif

#endif
