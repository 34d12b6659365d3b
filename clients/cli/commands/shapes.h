/* The options for shapes, which both paint and objects take. */
#ifndef SPX_CLI_COMMANDS_SHAPES_H
#define SPX_CLI_COMMANDS_SHAPES_H

#include "command.h"

/* clang-format off */
/* They are members of the object at `at`, and rivals of one another under the number 1. */
#define CLI_AREA_OPTIONS(at)                                                                        \
    CLI_OPTION("--rect", "X0,Z0,X1,Z1", CLI_NUMBERS, at "/rect", "A rect.", .rivals = 1),           \
    CLI_OPTION("--circle", "X,Z,RADIUS", CLI_NUMBERS, at "/circle", "A circle.",                    \
               "{\"center\":[#,#],\"radius\":#}", .rivals = 1),                                     \
    CLI_OPTION("--box", "X,Z,WIDTH,DEPTH,YAW", CLI_NUMBERS, at "/box", "A box, turned about its centre.", \
               "{\"center\":[#,#],\"size\":[#,#],\"yaw\":#}", .rivals = 1),                         \
    CLI_OPTION("--polygon", "X,Z", CLI_POINTS, at "/polygon", "A polygon through these points.", .rivals = 1)
#define CLI_SHAPE_OPTIONS(at)                                                                       \
    CLI_AREA_OPTIONS(at),                                                                           \
    CLI_OPTION("--path", "X,Z", CLI_POINTS, at "/path/points", "A strip along these points.",       \
               .rivals = 1, .needs = "--width"),                                                    \
    CLI_OPTION("--width", "METRES", CLI_NUMBERS, at "/path/width", "The strip's width.", .needs = "--path")
/* clang-format on */

/* Whether one of them, or another of their rivals, was given. */
static inline bool cli_has_shape(const cli_call *call) {
    for (size_t i = 0; i < call->values.count; i++) {
        if (call->values.items[i].option->rivals == 1) {
            return true;
        }
    }
    return false;
}

#endif
