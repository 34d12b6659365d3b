#include "core/base/limits.h"

#include <math.h>
#include <string.h>

#include "core/base/text.h"

static struct {
    const char *name;
    int most, least, value;
} limits[] = {
#define X(name, wire_name, value, least) {wire_name, value, least, value},
    SPX_LIMIT_MAP(X)
#undef X
};

const char *spx_limit_name(spx_limit limit) {
    return limits[limit].name;
}

int spx_limit_value(spx_limit limit) {
    return limits[limit].value;
}

bool spx_limit_is_passed(spx_limit limit, double value) {
    bool is_signed = limit == SPX_LIMIT_COORDINATE_M || limit == SPX_LIMIT_HEIGHT_M;
    return isfinite(value) && (is_signed ? fabs(value) : value) > limits[limit].value;
}

static spx_err find(const char *name, spx_limit *out, spx_problem *problem) {
    spx_guess guess = {.wrong = name};
    for (int i = 0; i < SPX_LIMIT_COUNT; i++) {
        if (strcmp(limits[i].name, name) == 0) {
            *out = (spx_limit)i;
            return SPX_OK;
        }
        spx_guess_offer(&guess, limits[i].name);
    }
    return SPX_FAIL(problem, INVALID_PARAMETER,
                    "There is no limit '%s'.%s GET /v1/health lists them.", name,
                    spx_guess_hint(&guess).text);
}

spx_err spx_limit_lower(const char *setting, spx_limit *out, spx_problem *problem) {
    spx_name name = spx_name_of(setting);
    name.text[strcspn(name.text, "=")] = '\0';
    SPX_TRY(find(name.text, out, problem));
    int least = limits[*out].least, most = limits[*out].most;
    if (least == SPX_FIXED) {
        return SPX_FAIL(problem, INVALID_PARAMETER,
                        "The limit %s cannot be lowered, since stored data may already reach it.",
                        name.text);
    }
    const char *equals = strchr(setting, '=');
    double value;
    if (!equals || !spx_parse_number(equals + 1, strlen(equals + 1), &value) || value < least ||
        value > most || value != floor(value)) {
        return SPX_FAIL(problem, INVALID_PARAMETER,
                        "'%.100s' does not lower a limit. Give %s=N, with a whole number from %d "
                        "to %d.",
                        setting, name.text, least, most);
    }
    limits[*out].value = (int)value;
    return SPX_OK;
}
