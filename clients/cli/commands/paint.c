/* paint. */
#include "commands/shapes.h"
#include "parse.h"
#include "send.h"

static cli_status paint(cli_call *call) {
    if (cli_has(call, "--file")) {
        return cli_send_document(call, cli_get(call, "--file"));
    }
    if (!cli_has_shape(call)) {
        return cli_misuse(call, "Say where to paint: --stroke, --rect, --circle, --box, --polygon, "
                                "--path or --all.");
    }
    return cli_send_plainly(call);
}

/* clang-format off */
const cli_command cli_paint_commands[] = {
    {"paint", "Paint where things grow",
     "Give one area, and perhaps one pattern, which multiplies the value. With the mode set, a "
     "pattern's gaps become bare; add leaves them as they were.",
     "spinifex paint station --all --noise 40 --cover 0.7\n"
     "spinifex paint station --stroke -50,0 0,10 60,20,0.5 --radius 8 --mode erase\n"
     "spinifex paint station --layer grass --circle -20,30,12 --value 0.4\n"
     "spinifex paint station --file strokes.json",
     CLI_OPTIONS(CLI_SCENE,
        CLI_OPTION("--layer", "LAYER", CLI_NAME, "/layer", "The layer to paint.", .fallback = "vegetation", .letter = 'l'),
        CLI_OPTION("--stroke", "X,Z", CLI_POINTS, "/stroke/points",
            "A brush stroke through these points. A third number is the pen's pressure.", .rivals = 1, .needs = "--radius"),
        CLI_OPTION("--radius", "METRES", CLI_NUMBERS, "/stroke/radius", "The brush's radius.", .needs = "--stroke"),
        CLI_SHAPE_OPTIONS("/fill"),
        CLI_OPTION("--all", NULL, CLI_FLAG, "/fill", "The whole scene.", "{}", .rivals = 1),
        CLI_OPTION("--mode", "set|add|erase|smooth|reset", CLI_CHOICE, "/mode",
            "How the paint is applied; set by default. reset gives grass back to its link."),
        CLI_OPTION("--value", "N", CLI_NUMBERS, "/value", "The density, from 0 to 1; 1 by default."),
        CLI_OPTION("--strength", "N", CLI_NUMBERS, "/strength", "How much of the effect applies, from 0 to 1."),
        CLI_OPTION("--soft-edge", "METRES", CLI_NUMBERS, "/soft_edge", "Fade over this distance, inside the area."),
        CLI_OPTION("--blur", "METRES", CLI_NUMBERS, "/blur", "How far smooth looks."),
        CLI_OPTION("--noise", "METRES", CLI_NUMBERS, "/pattern/noise/size", "A pattern of blobs of this size.", .rivals = 2),
        CLI_OPTION("--cover", "N", CLI_NUMBERS, "/pattern/noise/cover", "The noise's mean, from 0 to 1.", .needs = "--noise"),
        CLI_OPTION("--contrast", "N", CLI_NUMBERS, "/pattern/noise/contrast", "The noise's contrast; 1 is hard.", .needs = "--noise"),
        CLI_OPTION("--seed", "N", CLI_COUNT, "/pattern/noise/seed", "The noise's seed.", .needs = "--noise"),
        CLI_OPTION("--stripes", "SPACING,WIDTH,YAW", CLI_NUMBERS, "/pattern/stripes", "A pattern of stripes. At a yaw of 0 they run along X.",
            "{\"spacing\":#,\"width\":#,\"yaw\":#}", .rivals = 2),
        CLI_OPTION("--gradient", "X0,Z0,X1,Z1", CLI_NUMBERS, "/pattern/gradient", "A pattern that rises from 0 at one point to 1 at the other.",
            "{\"from\":[#,#],\"to\":[#,#]}", .rivals = 2),
        CLI_OPTION("--slope", "MIN,MAX", CLI_NUMBERS, "/pattern/slope", "Only on slopes of these degrees.", .rivals = 2),
        CLI_OPTION("--altitude", "MIN,MAX", CLI_NUMBERS, "/pattern/altitude", "Only at these heights.", .rivals = 2),
        CLI_OPTION("--invert", NULL, CLI_FLAG, "/pattern/invert", "Turn the pattern over."),
        CLI_OPTION("--file", "FILE", CLI_PATH, NULL,
            "Instead of the options above: an operation in JSON, or an array of them to apply as one edit.")),
     .effect = CLI_EDITS, .route = "POST scenes/{SCENE}/paint", .run = paint, .done = "painted"},
    {0},
};
/* clang-format on */
