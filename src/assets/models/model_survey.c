#include "assets/models/model_survey.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "assets/models/name_pattern.h"

#define FOOT_SHARE 0.1

spx_model_options spx_model_defaults(void) {
    return (spx_model_options){.max_flexibility = 1, .cloth = SPX_MODEL_CLOTH};
}

static spx_span span_below(const spx_glb *glb, double y_m) {
    spx_span span = SPX_SPAN_EMPTY;
    for (const spx_glb_draw *d = glb->draws.items; d < glb->draws.items + glb->draws.count; d++) {
        uint32_t count = d->levels ? spx_glb_face_count(d->primitive) : 0;
        for (uint32_t face = 0; face < count; face++) {
            uint32_t corners[3];
            spx_glb_face(d->primitive, face, corners);
            for (int i = 0; i < 3; i++) {
                spx_xyz at = spx_glb_position(d, corners[i]);
                if (at.y <= y_m) {
                    spx_span_add(&span, at);
                }
            }
        }
    }
    return span;
}

spx_model_shape spx_model_measure(const spx_glb *glb) {
    spx_model_shape shape = {.all = span_below(glb, HUGE_VAL)};
    shape.ground_m = shape.all.high.y > 0 ? SPX_MAX(shape.all.low.y, 0) : shape.all.low.y;
    shape.height_m = shape.all.high.y - shape.ground_m;
    shape.foot = span_below(glb, shape.ground_m + FOOT_SHARE * shape.height_m);
    return shape;
}

const char *spx_model_material_name(const spx_glb *glb, const spx_glb_primitive *primitive) {
    return primitive->material < 0 ? "" : glb->materials[primitive->material].name;
}

typedef struct lowered {
    char text[256];
} lowered;

/* The text in lower case, up to the first `end`, or as much as fits. */
static lowered lower(const char *text, char end) {
    lowered made = {""};
    for (size_t i = 0; text[i] && text[i] != end && i + 1 < sizeof made.text; i++) {
        made.text[i] = (char)tolower((unsigned char)text[i]);
    }
    return made;
}

bool spx_model_is_cloth(const char *material, const spx_model_options *options) {
    lowered name = lower(material, '\0'), stem = name;
    char *dot = strrchr(stem.text, '.');
    if (dot && !dot[1 + strspn(dot + 1, "0123456789")]) {
        *dot = '\0';
    }
    for (const char *rest = options->cloth; rest && *name.text; rest = strchr(rest, ',')) {
        rest += strspn(rest, ", ");
        lowered pattern = lower(rest, ',');
        if (*pattern.text && (spx_name_matches(pattern.text, name.text) ||
                              spx_name_matches(pattern.text, stem.text))) {
            return true;
        }
    }
    return false;
}

bool spx_model_has_note(const spx_model_report *report, const char *code) {
    for (size_t i = 0; i < report->finding_count; i++) {
        if (strcmp(report->findings[i].code, code) == 0) {
            return true;
        }
    }
    return false;
}

void spx_model_note(spx_model_report *report, const char *code, const char *format, ...) {
    if (spx_model_has_note(report, code) || report->finding_count == SPX_MODEL_FINDINGS) {
        return;
    }
    spx_model_finding *finding = &report->findings[report->finding_count++];
    finding->code = code;
    va_list args;
    va_start(args, format);
    vsnprintf(finding->detail, sizeof finding->detail, format, args);
    va_end(args);
    for (char *letter = finding->detail; *letter; letter++) { /* it may be shown in a terminal */
        *letter = iscntrl((unsigned char)*letter) ? '?' : *letter;
    }
}
