#include "core/base/error.h"

#include <stdio.h>

static const struct {
    const char *code;
    int status;
    const char *title;
} errors[] = {{"ok", 200, "OK"},
#define X(name, code, status, title) {code, status, title},
              SPX_ERROR_MAP(X)
#undef X
};

const char *spx_err_code(spx_err err) {
    return errors[err].code;
}

const char *spx_err_title(spx_err err) {
    return errors[err].title;
}

int spx_err_status(spx_err err) {
    return errors[err].status;
}

void spx_problem_vset(spx_problem *problem, spx_err code, const char *format, va_list args) {
    if (problem->code == SPX_OK) {
        problem->code = code;
        vsnprintf(problem->detail, sizeof problem->detail, format, args);
    }
}

void spx_problem_set(spx_problem *problem, spx_err code, const char *format, ...) {
    va_list args;
    va_start(args, format);
    spx_problem_vset(problem, code, format, args);
    va_end(args);
}
