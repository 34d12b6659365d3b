#include "core/scene/rebase.h"

#include <string.h>

#include "core/base/json_patch.h"

static spx_err parse(const char *text, spx_json *out, spx_problem *problem) {
    return spx_json_parse(text, strlen(text), out, problem);
}

static spx_err open_merge(spx_fact_change change, const char *onto, spx_fact_merge *out,
                          spx_problem *problem) {
    *out = (spx_fact_merge){.made_text = change.made, .onto_text = onto};
    SPX_TRY(parse(change.base, &out->base, problem));
    SPX_TRY(parse(change.made, &out->made, problem));
    return onto ? parse(onto, &out->onto, problem) : SPX_OK;
}

static void close_merge(spx_fact_merge *merge) {
    spx_json_free(&merge->base);
    spx_json_free(&merge->made);
    spx_json_free(&merge->onto);
}

void spx_merge_fields(const spx_fact_merge *merge, spx_buffer *out) {
    spx_buffer text = {0};
    spx_json patch = {0};
    spx_put_difference(&text, NULL, merge->base, merge->made);
    out->failed |= text.failed;
    if (!text.failed && !parse(spx_buffer_text(&text), &patch, merge->made.problem)) {
        spx_put_patched(out, NULL, merge->onto, patch);
    }
    spx_json_free(&patch);
    spx_buffer_free(&text);
}

spx_err spx_rebase_fields(spx_fact_change change, const char *onto, spx_buffer *out,
                          spx_problem *problem) {
    spx_fact_merge merge;
    if (!open_merge(change, onto, &merge, problem)) {
        spx_merge_fields(&merge, out);
    }
    close_merge(&merge);
    return out->failed ? spx_no_memory(problem) : problem->code;
}

static spx_rebase_outcome rebase(const spx_fact_type *type, spx_fact_change change,
                                 const char *onto, spx_buffer *out, spx_problem *problem) {
    if (!change.made) {
        return SPX_REBASE_APPLIED;
    }
    if (!change.base && onto && type->clash.applies && type->clash.applies(change.made)) {
        return SPX_REBASE_CLASH;
    }
    if (!type->merge || !change.base || spx_text_equal(change.base, onto)) {
        spx_buffer_add_text(out, change.made);
        return SPX_REBASE_APPLIED;
    }
    spx_fact_merge merge;
    bool has_no_target = !open_merge(change, onto, &merge, problem) && !type->merge(&merge, out);
    close_merge(&merge);
    return has_no_target ? SPX_REBASE_NO_TARGET : SPX_REBASE_APPLIED;
}

spx_rebase_outcome spx_rebase_fact(const spx_fact_type *type, spx_fact_change change,
                                   const char *onto, spx_buffer *out, spx_problem *problem) {
    spx_rebase_outcome outcome = rebase(type, change, onto, out, problem);
    if (outcome != SPX_REBASE_APPLIED && onto) {
        spx_buffer_add_text(out, onto);
    }
    if (out->failed) {
        spx_no_memory(problem);
    }
    return outcome;
}
