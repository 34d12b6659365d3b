/* The fact of a setting. Its name is one of SPX_SETTINGS, and its JSON is the value. */
#include "core/scene/settings.h"

static void read_setting(spx_json json, spx_fact *fact) {
    spx_settings settings;
    spx_setting_read(fact->name.text, json, &settings);
}

static spx_err set_from_line(spx_edit *edit, const char *name, spx_json value) {
    value.key = name; /* so that a message names the setting */
    return spx_edit_setting(edit, name, value);
}

/* Paint is cut off at the scene's edge. */
static bool affects_paint(const char *name) {
    return strcmp(name, "rect") == 0;
}

const spx_fact_type spx_setting_fact_type = {
    .read = read_setting,
    .set_from_line = set_from_line,
    .affects_paint = affects_paint,
};
