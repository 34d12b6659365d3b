#include "core/source/lines.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/limits.h"

#define BLAME "Line "
#define END_LINE "{\"end\":\"" SPX_SOURCE_MARK "\"}"

spx_err spx_line_blame(uint32_t number, spx_problem *problem) {
    spx_problem cause = *problem;
    if (cause.code && spx_err_status(cause.code) < 500 &&
        strncmp(cause.detail, BLAME, strlen(BLAME)) != 0) {
        *problem = (spx_problem){0};
        spx_problem_set(problem, cause.code, BLAME "%u%s%.80s: %s", number,
                        *cause.pointer ? ", at " : "", cause.pointer, cause.detail);
    }
    return cause.code;
}

spx_json spx_line_value(const spx_line *line, spx_json *out_root, spx_problem *problem) {
    spx_json_parse(line->text, line->size, out_root, problem);
    spx_json value = spx_json_at(out_root, "value");
    value.parent = NULL;
    return value;
}

spx_map_name spx_line_map(const spx_line *line) {
    if (line->kind == SPX_LINE_TERRAIN) {
        return spx_heightmap_map(line->name);
    }
    return line->kind == SPX_LINE_WEIGHT ? spx_weight_map(line->name) : spx_value_map(line->name);
}

static int compare_subjects(const void *left, const void *right) {
    const spx_line *a = left, *b = right;
    int order = a->kind == b->kind ? strcmp(a->name, b->name) : SPX_COMPARE(a->kind, b->kind);
    order = order ? order : SPX_COMPARE(a->z, b->z);
    return order ? order : SPX_COMPARE(a->x, b->x);
}

static int compare_lines(const void *left, const void *right) {
    const spx_line *a = left, *b = right;
    int order = compare_subjects(a, b);
    return order ? order : SPX_COMPARE(a->number, b->number);
}

spx_line *spx_lines_find(const spx_source *source, spx_line_kind kind, const char *name, int32_t x,
                         int32_t z) {
    spx_line wanted = {kind, name, x, .z = z};
    return source->lines.count ? bsearch(&wanted, source->lines.items, source->lines.count,
                                         sizeof wanted, compare_subjects)
                               : NULL;
}

typedef struct scanner {
    spx_source *source;
    spx_problem *problem;
    spx_line line;
    bool has_begun, is_last; /* the first line has been read; only space follows this one */
    size_t filled_count;
    size_t tree_bytes; /* the most that a line has taken to parse */
} scanner;

static bool starts_with(const char *text, size_t size, const char *start) {
    return size >= strlen(start) && memcmp(text, start, strlen(start)) == 0;
}

static bool is_space(char letter) {
    return letter == ' ' || letter == '\t' || letter == '\r' || letter == '\n';
}

static spx_err refuse_cut(spx_problem *problem) {
    return SPX_FAIL(
        problem, INVALID_SOURCE,
        "The file is cut off: it stops here, and a whole one ends with the line " END_LINE
        ". Copy or export it again.");
}

/* What other tools leave in place of a line. */
static spx_err check_text(const scanner *s, const char *text, size_t size) {
    static const char *const markers[] = {"<<<<<<<", "|||||||", "=======", ">>>>>>>"};
    for (size_t i = 0; i < SPX_COUNT(markers); i++) {
        if (starts_with(text, size, markers[i])) {
            return SPX_FAIL(s->problem, INVALID_SOURCE,
                            "This is a merge-conflict marker (%s). Keep one side of the conflict, "
                            "and delete the markers.",
                            markers[i]);
        }
    }
    if (s->source->end_number) {
        return SPX_FAIL(s->problem, INVALID_SOURCE,
                        "The file has ended, at line %u. Move this line above that, or delete it.",
                        s->source->end_number);
    }
    if (s->has_begun) {
        return SPX_OK;
    }
    if (starts_with(text, size, "version https://git-lfs")) {
        return SPX_FAIL(s->problem, INVALID_SOURCE,
                        "This is a Git LFS pointer, not the file. Run 'git lfs pull' first.");
    }
    if (size >= 2 && ((uint8_t)text[0] >= 0xfe || !text[0] || !text[1])) {
        return SPX_FAIL(s->problem, INVALID_SOURCE,
                        "The file is UTF-16 or binary. Save it as UTF-8: export with curl -o, "
                        "since the > of Windows PowerShell writes UTF-16.");
    }
    if (s->is_last && memchr(text, '\r', size)) {
        return SPX_FAIL(s->problem, INVALID_SOURCE,
                        "The file's lines end in CR alone. Save it with LF or CRLF line ends.");
    }
    return SPX_OK;
}

static spx_err refuse_start(spx_problem *problem) {
    return SPX_FAIL(problem, INVALID_SOURCE,
                    "A source file starts with {\"" SPX_SOURCE_MARK "\":%d} on a line of its own. "
                    "Send what GET source gave, with its line ends (with curl, -T FILE, not -d).",
                    SPX_SOURCE_VERSION);
}

/* The version is read first, since another may have other fields. */
static spx_err read_start(scanner *s, spx_json json) {
    spx_json mark = spx_json_at(&json, SPX_SOURCE_MARK);
    if (!mark.node) {
        return refuse_start(s->problem);
    }
    int version = (int)spx_json_integer(mark, 1, INT32_MAX, SPX_SOURCE_VERSION);
    if (version > SPX_SOURCE_VERSION) {
        return SPX_FAIL(s->problem, INVALID_SOURCE,
                        "The file has format version %d, and this server reads up to %d. Upgrade "
                        "Spinifex.",
                        version, SPX_SOURCE_VERSION);
    }
    s->has_begun = spx_json_object(json, SPX_SOURCE_MARK);
    return spx_json_status(json);
}

static void read_place(spx_json tile, spx_line *line) {
    spx_json_array(tile, 2, 2);
    SPX_JSON_EACH (item, &tile) {
        *(item.index ? &line->z : &line->x) =
            (int32_t)spx_json_integer(item, -SPX_GRID_EXTENT, SPX_GRID_EXTENT - 1, 0);
    }
}

static spx_err add_line(scanner *s, spx_json json, spx_json subject, spx_line_kind kind) {
    spx_line line = s->line;
    line.kind = kind;
    if (spx_line_is_tile(kind)) {
        read_place(spx_json_need(&json, "tile"), &line);
    } else {
        spx_json_object(json, SPX_LINE_KINDS " value");
    }
    const spx_fact_type *type = spx_line_fact_type(kind);
    if (type ? !type->is_named_by_instance : kind != SPX_LINE_SPECIES && kind != SPX_LINE_MODELS) {
        spx_json_name(subject);
    }
    const char *name = spx_json_string(subject, sizeof(spx_instance_id), "");
    spx_json_need(&json, "value");
    SPX_TRY(spx_json_status(json));
    line.name = spx_arena_copy(&s->source->names, name, strlen(name));
    return line.name && SPX_PUSH(&s->source->lines, line) ? SPX_OK : spx_no_memory(s->problem);
}

static spx_err read_line(scanner *s, spx_json json) {
    enum { ANCHOR = SPX_LINE_KIND_COUNT, END };
    int kind;
    spx_json_object(json, SPX_LINE_KINDS " anchor end tile value");
    spx_json subject = spx_json_one_of(&json, SPX_LINE_KINDS " anchor end", true, &kind);
    SPX_TRY(spx_json_status(json));
    if (kind < ANCHOR) {
        return add_line(s, json, subject, (spx_line_kind)kind);
    }
    spx_json_object(json, subject.key);
    if (kind == END) {
        spx_json_choice(subject, SPX_SOURCE_MARK, 0);
        s->source->end_number = s->line.number;
    } else {
        spx_json_string(subject, SIZE_MAX, "");
    }
    return spx_json_status(json);
}

/* The parser knows of one line alone, and calls it line 1. */
static spx_err refuse_syntax(const scanner *s, const spx_problem *syntax) {
    const char *column = strstr(syntax->detail, "column ");
    if (syntax->code == SPX_ERR_INVALID_JSON && !s->has_begun) {
        return refuse_start(s->problem);
    }
    if (syntax->code == SPX_ERR_INVALID_JSON && s->is_last &&
        !starts_with(s->line.text, s->line.size, END_LINE)) {
        return refuse_cut(s->problem);
    }
    if (column) {
        return SPX_FAIL(s->problem, INVALID_SOURCE, "Invalid JSON at %s", column);
    }
    *s->problem = *syntax;
    return syntax->code;
}

/* Lines are parsed one at a time. What is kept of one goes by its count of values. */
static spx_err take_room(scanner *s, const char *text, size_t size) {
    enum { LINE_BYTES = 256 };
    size_t tree_bytes = spx_json_tree_bytes(text, size), values_bytes = tree_bytes - size;
    size_t bytes = LINE_BYTES + values_bytes / 4 +
                   (tree_bytes > s->tree_bytes ? tree_bytes - s->tree_bytes : 0);
    s->tree_bytes = SPX_MAX(s->tree_bytes, tree_bytes);
    SPX_TRY(spx_work_budget_check(s->source->budget, s->problem));
    return spx_work_budget_take(s->source->budget, bytes, s->problem);
}

static spx_err scan_line(scanner *s, const char *text, size_t size) {
    SPX_TRY(check_text(s, text, size));
    if (size > SPX_MAX_JSON_BYTES && !s->has_begun) {
        return refuse_start(s->problem);
    }
    if (size > SPX_MAX_JSON_BYTES || ++s->filled_count > (size_t)SPX_LIMIT(SOURCE_LINES)) {
        return SPX_FAIL(s->problem, LIMIT_EXCEEDED,
                        "A source file has at most %d lines (the limit source_lines), of %d bytes "
                        "each (the limit json_bytes). Split the scene.",
                        SPX_LIMIT(SOURCE_LINES), SPX_MAX_JSON_BYTES);
    }
    SPX_TRY(take_room(s, text, size));
    s->line.text = text;
    s->line.size = (uint32_t)size;
    spx_problem syntax = {0};
    spx_json json;
    spx_err err = spx_json_parse(text, size, &json, &syntax);
    json.problem = s->problem;
    if (err) {
        err = refuse_syntax(s, &syntax);
    } else {
        err = s->has_begun ? read_line(s, json) : read_start(s, json);
    }
    spx_json_free(&json);
    return err;
}

static spx_err scan_all(scanner *s, const char *at, size_t size) {
    while (size && is_space(at[size - 1])) {
        size--;
    }
    for (s->line.number = 1; size; s->line.number++) {
        const char *line_end = memchr(at, '\n', size);
        size_t length = line_end ? (size_t)(line_end - at) : size, indent = 0;
        while (indent < length && is_space(at[indent])) {
            indent++;
        }
        s->is_last = !line_end;
        SPX_TRY(indent < length ? scan_line(s, at, length) : SPX_OK);
        if (s->is_last) {
            return s->source->end_number ? SPX_OK : refuse_cut(s->problem);
        }
        at += length + 1;
        size -= length + 1;
    }
    return SPX_FAIL(s->problem, INVALID_SOURCE,
                    "The file is empty. Send what GET source gave (with curl, -T FILE).");
}

static spx_err check_repeats(const spx_source *source, spx_problem *problem) {
    for (size_t i = 1; i < source->lines.count; i++) {
        const spx_line *line = &source->lines.items[i];
        if (compare_subjects(line - 1, line) == 0) {
            spx_problem_set(problem, SPX_ERR_INVALID_SOURCE,
                            "%s %s '%s' is on line %u as well, as when a merge keeps both sides. "
                            "Delete one of the two.",
                            spx_line_is_tile(line->kind) ? "This tile of the" : "The",
                            spx_words_at(SPX_LINE_KINDS, (int)line->kind).text, line->name,
                            line[-1].number);
            return spx_line_blame(line->number, problem);
        }
    }
    return SPX_OK;
}

spx_err spx_lines_scan(spx_source *source, const char *text, size_t size, spx_problem *problem) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (starts_with(text, size, byte_order_mark)) {
        text += strlen(byte_order_mark);
        size -= strlen(byte_order_mark);
    }
    scanner s = {source, .problem = problem};
    if (scan_all(&s, text, size)) {
        return spx_line_blame(s.line.number, problem);
    }
    spx_sort(source->lines.items, source->lines.count, sizeof(spx_line), compare_lines);
    return check_repeats(source, problem);
}
