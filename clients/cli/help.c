#include "help.h"

#include <ctype.h>
#include <string.h>

#include "core/base/text.h"
#include "files.h"
#include "parse.h"

enum { LINE_COLUMNS = 80, LABEL_COLUMNS = 26 };

#define SUMMARY "Edit, query, export and bake the scenes of a Spinifex server"
#define ABOUT                                                                                      \
    "Lengths are metres, with Y up, and a place on the ground is X,Z. Angles are degrees. A FILE " \
    "of - is standard input or output. Options may stand anywhere, and -- ends them."
#define EXAMPLES                                                       \
    "spinifex scene create first --biome mulga --rect -64,-64,64,64\n" \
    "spinifex paint first --stroke 0,0 40,10 --radius 12\n"            \
    "spinifex regenerate first --json\n"                               \
    "spinifex preview first first.png"

/* The environment variables that belong to no option. */
static const char *const variables[][2] = {
    {"SPINIFEX_TOKEN", "The token, for a server that needs one."},
    {"XDG_STATE_HOME", "Where to remember which version of each biome and model you last saw. By "
                       "default, ~/.local/state."},
    {"SSL_CERT_FILE", "The certificates to trust for https."},
    {"https_proxy, no_proxy", "As for curl; http_proxy too. Loopback never goes through a proxy."},
};

/* A page is written once, with the functions below, and comes out as plain text or as roff. */
typedef struct page {
    spx_buffer text;
    bool is_roff;
} page;

static void add_roff(page *p, const char *text) {
    for (const char *c = text; *c; c++) {
        bool starts_line = c == text || c[-1] == '\n';
        spx_buffer_add_text(&p->text, starts_line && *c == '.' ? "\\&" : "");
        const char *escape = *c == '-' ? "\\-" : *c == '\\' ? "\\e" : *c == '\'' ? "\\(aq" : NULL;
        spx_buffer_add(&p->text, escape ? escape : c, escape ? strlen(escape) : 1);
    }
    spx_buffer_add_text(&p->text, "\n");
}

/* One paragraph, from a line that is `column` long already. Gives where it ended. */
static const char *add_wrapped(page *p, const char *text, size_t column, size_t indent) {
    for (bool is_first = true; *text && *text != '\n'; is_first = false) {
        size_t length = strcspn(text, " \n");
        if (is_first ? column > indent : column + 1 + length > LINE_COLUMNS) {
            spx_buffer_add_text(&p->text, "\n");
            column = 0;
        }
        size_t gap = column < indent ? indent - column : !is_first && column;
        spx_buffer_printf(&p->text, "%*s%.*s", (int)gap, "", (int)length, text);
        column += gap + length;
        text += length + (text[length] == ' ');
    }
    spx_buffer_add_text(&p->text, "\n");
    return text;
}

static void add_paragraphs(page *p, const char *text) {
    for (; text && *text; text += *text == '\n') {
        size_t length = strcspn(text, "\n");
        spx_buffer_add_text(&p->text, p->is_roff ? ".PP\n" : p->text.size ? "\n" : "");
        if (p->is_roff) {
            add_roff(p, cli_format("%.*s", (int)length, text));
        } else {
            add_wrapped(p, text, 0, 0);
        }
        text += length;
    }
}

static void add_section(page *p, const char *title) {
    char *capitals = cli_format("%s", title);
    for (char *c = capitals; *c; c++) {
        *c = (char)toupper((unsigned char)*c);
    }
    spx_buffer_printf(&p->text, p->is_roff ? ".SH \"%s\"\n" : "\n%s:\n",
                      p->is_roff ? capitals : title);
}

static void add_heading(page *p, const char *title) {
    spx_buffer_printf(&p->text, p->is_roff ? ".SS \"%s\"\n" : "\n%s:\n", title);
}

static void add_entry(page *p, const char *label, const char *text) {
    if (p->is_roff) {
        spx_buffer_add_text(&p->text, ".TP\n.B\n");
        add_roff(p, label);
        add_roff(p, text);
        return;
    }
    size_t indent = isdigit((unsigned char)*label) ? 5 : LABEL_COLUMNS;
    bool fits = 2 + strlen(label) + 2 <= indent;
    spx_buffer_printf(&p->text, "  %s%s", label, fits ? "" : "\n");
    add_wrapped(p, text, fits ? 2 + strlen(label) : 0, indent);
}

static void add_examples(page *p, const char *lines) {
    add_heading(p, "Examples");
    if (p->is_roff) {
        spx_buffer_add_text(&p->text, ".EX\n");
        add_roff(p, lines);
        spx_buffer_add_text(&p->text, ".EE\n");
        return;
    }
    for (size_t length; *lines; lines += length + (lines[length] == '\n')) {
        length = strcspn(lines, "\n");
        spx_buffer_printf(&p->text, "  %.*s\n", (int)length, lines);
    }
}

static const char *label_of(const cli_option *option) {
    bool has_more = option->is_repeated || option->type == CLI_POINTS;
    return cli_format("%s%s%s%s%s", option->letter ? cli_format("-%c, ", option->letter) : "",
                      option->name, option->value ? " " : "",
                      option->value ? cli_value_label(option) : "", has_more ? "..." : "");
}

static void add_option(page *p, const cli_option *option) {
    bool is_choice = cli_is_argument(option) && option->value;
    add_entry(p, is_choice ? option->name : label_of(option),
              cli_format("%s%s%s", option->help,
                         is_choice ? cli_format(" (%s)", cli_value_label(option)) : "",
                         option->fallback ? cli_format(" Default: %s.", option->fallback) : ""));
}

const char *cli_usage_of(const cli_command *command) {
    cli_option_list options = cli_options_of(command);
    spx_buffer usage = {0};
    spx_buffer_printf(&usage, "spinifex %s", command->name);
    for (size_t i = 0; i < options.own_count; i++) {
        const cli_option *o = options.items[i];
        if (cli_is_argument(o)) {
            spx_buffer_printf(&usage, o->is_required ? " %s%s" : " [%s%s]", o->name,
                              o->is_repeated ? "..." : "");
        } else if (o->is_required) {
            spx_buffer_printf(&usage, " %s", label_of(o));
        }
    }
    spx_buffer_add_text(&usage, " [OPTIONS]");
    return cli_keep(&usage);
}

static void add_command(page *p, const cli_command *command) {
    cli_option_list options = cli_options_of(command);
    add_paragraphs(p, cli_format("%s.", command->summary));
    add_paragraphs(p, p->is_roff ? NULL : cli_format("Usage: %s", cli_usage_of(command)));
    add_paragraphs(p, command->about);
    for (size_t i = 0; i < options.own_count; i++) {
        bool is_argument = cli_is_argument(options.items[i]);
        if (i == 0 || is_argument != cli_is_argument(options.items[i - 1])) {
            add_heading(p, is_argument ? "Arguments" : "Options");
        }
        add_option(p, options.items[i]);
    }
    spx_buffer names = {0};
    for (size_t i = options.own_count; i < options.count; i++) {
        spx_buffer_printf(&names, "%s%s", names.size ? ", " : "", options.items[i]->name);
    }
    add_paragraphs(p,
                   cli_format("Common options, explained in %s: %s.",
                              p->is_roff ? "spinifex(1)" : "'spinifex --help'", cli_keep(&names)));
    add_examples(p, command->examples);
}

static void add_command_list(page *p, const char *noun) {
    for (const cli_section *section = cli_sections; section->title; section++) {
        if (*section->title && !noun) {
            add_heading(p, section->title);
        }
        for (const cli_command *c = section->commands; c->name; c++) {
            if (!c->is_hidden && (!noun || cli_is_under(c, noun))) {
                add_entry(p, c->name, c->summary);
            }
        }
    }
}

static void add_reference(page *p) {
    cli_option_list common = cli_options_of(NULL);
    add_section(p, "Common options");
    for (size_t i = 0; i < common.count; i++) {
        add_option(p, common.items[i]);
    }
    add_entry(p, "-V, --version", "Show the version.");
    add_section(p, "Environment");
    for (size_t i = 0; i < common.count; i++) {
        if (common.items[i]->variable) {
            add_entry(p, common.items[i]->variable,
                      cli_format("Stands for %s.", common.items[i]->name));
        }
    }
    for (size_t i = 0; i < SPX_COUNT(variables); i++) {
        add_entry(p, variables[i][0], variables[i][1]);
    }
    add_section(p, "Exit status");
#define X(name, meaning) add_entry(p, cli_format("%d", CLI_##name), meaning);
    CLI_STATUS_MAP(X)
#undef X
}

void cli_help_overview(FILE *stream, const char *noun) {
    page p = {0};
    if (noun) {
        add_paragraphs(&p, cli_format("Usage: spinifex %s COMMAND [ARGUMENTS] [OPTIONS]", noun));
        add_heading(&p, "Commands");
        add_command_list(&p, noun);
    } else {
        add_paragraphs(&p, SUMMARY ".\nUsage: spinifex COMMAND [ARGUMENTS] [OPTIONS]\n" ABOUT);
        add_command_list(&p, NULL);
        add_reference(&p);
        add_examples(&p, EXAMPLES);
    }
    add_paragraphs(&p, cli_format("'spinifex %s%sCOMMAND --help' explains one, with examples.",
                                  noun ? noun : "", noun ? " " : ""));
    fputs(cli_keep(&p.text), stream);
}

void cli_help_command(FILE *stream, const cli_command *command) {
    page p = {0};
    add_command(&p, command);
    if (!strchr(command->name, ' ')) {
        page others = {0};
        CLI_EACH_COMMAND (c) {
            if (c != command && cli_is_under(c, command->name)) {
                add_entry(&others, c->name, c->summary);
            }
        }
        const char *entries = cli_keep(&others.text);
        spx_buffer_printf(&p.text, "%s%s", *entries ? "\nSee also:\n" : "", entries);
    }
    fputs(cli_keep(&p.text), stream);
}

static page start_manual(const char *name, const char *summary) {
    page p = {.is_roff = true};
    spx_buffer_printf(&p.text,
                      ".TH \"%s\" 1 \"\" \"Spinifex " SPX_VERSION "\" \"Spinifex Manual\"\n"
                      ".nh\n.ad l\n.SH NAME\n",
                      name);
    add_roff(&p, cli_format("%s - %s", name, summary));
    return p;
}

static cli_status save_manual(page *p, const char *folder, const char *name, const char *others) {
    add_section(p, "See also");
    add_roff(p, others);
    const char *text = cli_keep(&p->text);
    return cli_write_file(cli_format("%s/%s.1", folder, name), text, strlen(text));
}

static cli_status write_noun(const char *folder, const char *noun) {
    const char *name = cli_format("spinifex-%s", noun);
    const cli_command *whole = cli_find_command(noun);
    page p = start_manual(name, whole ? whole->summary : cli_format("The %s commands", noun));
    add_section(&p, "Synopsis");
    CLI_EACH_COMMAND (command) {
        add_paragraphs(&p, cli_is_under(command, noun) ? cli_usage_of(command) : NULL);
    }
    CLI_EACH_COMMAND (command) {
        if (cli_is_under(command, noun)) {
            add_section(&p, command->name);
            add_command(&p, command);
        }
    }
    return save_manual(&p, folder, name, "spinifex(1)");
}

cli_status cli_help_write_manual(const char *folder) {
    CLI_TRY(cli_make_folder(folder));
    const char *pages = "";
    CLI_EACH_COMMAND (command) {
        spx_name noun = spx_words_at(command->name, 0);
        const char *link = cli_format("spinifex-%s(1), ", noun.text);
        if (!command->is_hidden && !strstr(pages, link)) {
            pages = cli_format("%s%s", pages, link);
            CLI_TRY(write_noun(folder, noun.text));
        }
    }
    page p = start_manual("spinifex", SUMMARY);
    add_section(&p, "Synopsis");
    add_roff(&p, "spinifex COMMAND [ARGUMENTS] [OPTIONS]");
    add_section(&p, "Description");
    add_roff(&p, ABOUT);
    add_examples(&p, EXAMPLES);
    add_section(&p, "Commands");
    add_command_list(&p, NULL);
    add_reference(&p);
    return save_manual(&p, folder, "spinifex", cli_format("%scurl(1)", pages));
}
