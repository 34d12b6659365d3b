#include "core/scene/rebase.h"

#include <string.h>

#include "core/base/json_patch.h"
#include "core/scene/layers.h"

typedef struct trio {
    spx_json base, made, onto;
} trio;

static spx_err parse(const char *text, spx_json *out, spx_problem *problem) {
    return spx_json_parse(text, strlen(text), out, problem);
}

static spx_err open_trio(spx_fact_change change, const char *onto, trio *out,
                         spx_problem *problem) {
    *out = (trio){0};
    SPX_TRY(parse(change.base, &out->base, problem));
    SPX_TRY(parse(change.made, &out->made, problem));
    return parse(onto, &out->onto, problem);
}

static void close_trio(trio *t) {
    spx_json_free(&t->base);
    spx_json_free(&t->made);
    spx_json_free(&t->onto);
}

static void merge_fields(const trio *t, spx_buffer *out) {
    spx_buffer text = {0};
    spx_json patch = {0};
    spx_put_difference(&text, NULL, t->base, t->made);
    out->failed |= text.failed;
    if (!text.failed && !parse(spx_buffer_text(&text), &patch, t->onto.problem)) {
        spx_put_patched(out, NULL, t->onto, patch);
    }
    spx_json_free(&patch);
    spx_buffer_free(&text);
}

spx_err spx_rebase_fields(spx_fact_change change, const char *onto, spx_buffer *out,
                          spx_problem *problem) {
    trio t;
    if (!open_trio(change, onto, &t, problem)) {
        merge_fields(&t, out);
    }
    close_trio(&t);
    return out->failed ? spx_no_memory(problem) : problem->code;
}

/* Its shape's key, or "species". */
static const char *form_of(const spx_json *object) {
    SPX_JSON_EACH (member, object) {
        if (spx_words_find("species " SPX_SHAPE_FIELDS, member.key) >= 0) {
            return member.key;
        }
    }
    return "";
}

static spx_rebase_outcome rebase_object(const trio *t, spx_buffer *out) {
    const char *base = form_of(&t->base), *made = form_of(&t->made), *onto = form_of(&t->onto);
    bool is_plant = strcmp(made, "species") == 0;
    if (is_plant != (strcmp(base, "species") == 0)) { /* the two have no field in common */
        spx_put_canonical(out, NULL, t->made);
        return SPX_REBASE_APPLIED;
    }
    if (is_plant != (strcmp(onto, "species") == 0)) {
        return SPX_REBASE_STRANDED;
    }
    if (strcmp(base, made) != 0) { /* a new shape takes the place of any */
        spx_json_remove(t->onto, spx_name_of(onto).text);
    }
    merge_fields(t, out);
    return SPX_REBASE_APPLIED;
}

static bool replaces(const spx_layer_def *def, const char *name) {
    for (size_t i = 0; i < def->replaces_count; i++) {
        if (strcmp(def->replaces[i].text, name) == 0) {
            return true;
        }
    }
    return false;
}

/* Each layer that it replaces counts as a field. */
static spx_rebase_outcome rebase_layer(spx_fact_change change, const char *onto_text,
                                       spx_buffer *out, spx_problem *problem) {
    spx_layer_def base, made, onto = {0};
    if (spx_layer_def_parse(change.base, &base, problem) ||
        spx_layer_def_parse(change.made, &made, problem) ||
        (onto_text && spx_layer_def_parse(onto_text, &onto, problem))) {
        return SPX_REBASE_APPLIED;
    }
    bool moves_link = base.set != made.set || strcmp(base.link.text, made.link.text) != 0;
    spx_layer_def result = {moves_link ? made.set : onto.set,
                            .link = moves_link ? made.link : onto.link,
                            .patches = *onto.link.text ? onto.link : onto.patches};
    if (*made.patches.text && !*base.link.text &&
        strcmp(base.patches.text, made.patches.text) != 0) {
        result.patches = made.patches; /* as a source file may */
    }
    for (size_t i = 0; i < made.replaces_count; i++) {
        if (!replaces(&base, made.replaces[i].text)) {
            result.replaces[result.replaces_count++] = made.replaces[i];
        }
    }
    if (!onto_text) { /* deleting a layer takes it off every list, and needs none of them */
        return moves_link || result.replaces_count ? SPX_REBASE_STRANDED : SPX_REBASE_APPLIED;
    }
    for (size_t i = 0; i < onto.replaces_count && result.replaces_count < SPX_MAX_LAYERS; i++) {
        if (!replaces(&base, onto.replaces[i].text) || replaces(&made, onto.replaces[i].text)) {
            result.replaces[result.replaces_count++] = onto.replaces[i];
        }
    }
    spx_layer_def_write(&result, "", out);
    return SPX_REBASE_APPLIED;
}

/* A biome is taken whole. A later version of one needs that one, and a change to its kept species
 * alone says nothing of another. */
static spx_rebase_outcome rebase_biome(const trio *t, spx_fact_change change, const char *onto,
                                       spx_buffer *out) {
    spx_name name = spx_json_name(spx_json_at(&t->base, "name"));
    bool is_swap = strcmp(name.text, spx_json_name(spx_json_at(&t->made, "name")).text) != 0;
    spx_buffer difference = {0};
    spx_put_difference(&difference, NULL, spx_json_at(&t->base, "biome"),
                       spx_json_at(&t->made, "biome"));
    bool is_new = is_swap || strcmp(spx_buffer_text(&difference), "{}") != 0;
    out->failed |= difference.failed;
    spx_buffer_free(&difference);
    if (is_new && !is_swap &&
        strcmp(name.text, spx_json_name(spx_json_at(&t->onto, "name")).text) != 0) {
        return SPX_REBASE_STRANDED;
    }
    spx_buffer_add_text(out, is_new ? change.made : onto);
    return SPX_REBASE_APPLIED;
}

static spx_rebase_outcome rebase(spx_fact_kind kind, spx_fact_change change, const char *onto,
                                 spx_buffer *out, spx_problem *problem) {
    bool is_whole =
        kind == SPX_FACT_SETTING || kind == SPX_FACT_HEIGHTMAP || kind == SPX_FACT_REMOVAL;
    if (!change.made) {
        return SPX_REBASE_APPLIED;
    }
    if (!change.base && onto &&
        (kind == SPX_FACT_LAYER || (kind == SPX_FACT_REMOVAL && strcmp(change.made, "{}") != 0))) {
        return SPX_REBASE_TAKEN; /* paint would mix, or a plant be pinned twice */
    }
    if (is_whole || !change.base || spx_text_equal(change.base, onto)) {
        spx_buffer_add_text(out, change.made);
        return SPX_REBASE_APPLIED;
    }
    if (kind == SPX_FACT_LAYER) {
        return rebase_layer(change, onto, out, problem);
    }
    if (!onto) {
        return SPX_REBASE_STRANDED;
    }
    trio t;
    spx_rebase_outcome outcome = SPX_REBASE_APPLIED;
    if (!open_trio(change, onto, &t, problem)) {
        outcome =
            kind == SPX_FACT_BIOME ? rebase_biome(&t, change, onto, out) : rebase_object(&t, out);
    }
    close_trio(&t);
    return outcome;
}

spx_rebase_outcome spx_rebase_fact(spx_fact_kind kind, spx_fact_change change, const char *onto,
                                   spx_buffer *out, spx_problem *problem) {
    spx_rebase_outcome outcome = rebase(kind, change, onto, out, problem);
    if (outcome != SPX_REBASE_APPLIED && onto) {
        spx_buffer_add_text(out, onto);
    }
    if (out->failed) {
        spx_no_memory(problem);
    }
    return outcome;
}
