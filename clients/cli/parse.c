#include "parse.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/json_syntax.h"
#include "core/base/text.h"
#include "files.h"
#include "help.h"
#include "platform/paths.h"
#include "platform/process.h"

enum { MAX_NUMBERS = 8 };

typedef struct parser {
    char **words; /* those still to read */
    cli_call *call;
    cli_option_list options;
    const char *noun;
    const cli_option *awaited; /* an option that ended the line with no value */
    bool is_lenient, is_past_options;
} parser;

cli_status cli_misuse(const cli_call *call, const char *format, ...) {
    spx_buffer text = {0};
    va_list args;
    va_start(args, format);
    cli_vprintf(&text, format, args);
    va_end(args);
    cli_error("%s", cli_keep(&text));
    if (call->command) {
        cli_note("Usage: %s", cli_usage_of(call->command));
    }
    cli_note("See 'spinifex %s%s--help'.", call->command ? call->command->name : "",
             call->command ? " " : "");
    return CLI_USAGE;
}

#define MISUSE(p, ...) ((p)->is_lenient ? CLI_OK : cli_misuse((p)->call, __VA_ARGS__))

size_t cli_read_numbers(const char *text, double *out, size_t most) {
    for (size_t count = 0; count < most; text++) {
        size_t length = strcspn(text, ", ");
        if (!spx_parse_number(text, length, &out[count++])) {
            return 0;
        }
        text += length;
        if (*text != ',') {
            return count;
        }
    }
    return 0;
}

const char *cli_choices(const cli_option *option) {
    char *words = cli_format("%s", option->value);
    for (char *bar; (bar = strchr(words, '|'));) {
        *bar = ' ';
    }
    return words;
}

const char *cli_value_label(const cli_option *option) {
    if (option->type != CLI_CHOICE) {
        return option->value;
    }
    char *label = cli_format("%s", option->value);
    for (char *space; (space = strchr(label, ' '));) {
        *space = '|';
    }
    return label;
}

static bool is_option(const char *word) {
    return word[0] == '-' && word[1] && !isdigit((unsigned char)word[1]) && word[1] != '.';
}

/* With single spaces between its points, and none beside a comma. */
static char *squeeze(const char *text) {
    char *out = cli_format("%s", text), *to = out;
    for (const char *c = text; *c; c++) {
        bool is_gap = isspace((unsigned char)*c);
        if (!is_gap || (to > out && to[-1] != ',' && c[1] && !strchr(", \t\r\n", c[1]))) {
            *to++ = is_gap ? ' ' : *c;
        }
    }
    *to = '\0';
    return out;
}

static bool is_points(const char *text) {
    double numbers[MAX_NUMBERS];
    for (; cli_read_numbers(text, numbers, MAX_NUMBERS) >= 2; text++) {
        text += strcspn(text, " ");
        if (!*text) {
            return true;
        }
    }
    return false;
}

static size_t count_of(const char *text, char wanted) {
    size_t count = 0;
    for (; *text; text++) {
        count += *text == wanted;
    }
    return count;
}

/* A name may end in .jsonl too. Such a scene is written as "scene:NAME". */
static const char *scene_name_in(const char *text) {
    static const char prefix[] = "scene:";
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : text;
}

/* It goes by the text alone, so a line means the same whichever files and scenes there are. */
static bool is_source_path(const char *text) {
    return scene_name_in(text) == text && (spx_path_name(text) != text || strcmp(text, "-") == 0 ||
                                           strcmp(cli_extension(text), "jsonl") == 0);
}

/* What the option takes, if this is not it; else NULL. */
static const char *fault_in(const cli_option *option, const char *text) {
    const char *form = option->value ? option->value : option->name;
    double numbers[MAX_NUMBERS];
    size_t wanted = 1 + count_of(form, ',');
    size_t count = strchr(text, ' ') ? 0 : cli_read_numbers(text, numbers, MAX_NUMBERS);
    switch (option->type) {
    case CLI_FLAG:
        return *text ? "no value." : NULL;
    case CLI_ANY:
        return NULL;
    case CLI_NAME:
        return spx_name_is_valid(text) ? NULL : "a name: " SPX_NAME_RULE ".";
    case CLI_SOURCE:
        return is_source_path(text) || spx_name_is_valid(scene_name_in(text))
                   ? NULL
                   : "a source file, whose path ends in .jsonl or has a slash; or a "
                     "name: " SPX_NAME_RULE ".";
    case CLI_HASH:
        return strlen(text) == 16 && !text[strspn(text, "0123456789abcdef")]
                   ? NULL
                   : "a hash: 16 lower-case hex digits.";
    case CLI_CHOICE:
        return spx_words_find(cli_choices(option), text) >= 0
                   ? NULL
                   : cli_format("another word.%s", spx_words_hint(cli_choices(option), text).text);
    case CLI_PAIR:
        return strchr(text, '=') ? NULL : cli_format("%s.", form);
    case CLI_COUNT:
        return *text && strlen(text) < 16 && !text[strspn(text, "0123456789")]
                   ? NULL
                   : "a whole number, from 0.";
    case CLI_JSON:
        return spx_json_check_syntax(text, strlen(text), &(spx_problem){0})
                   ? "JSON, such as '{\"loot\": 3}' or '\"text\"'."
                   : NULL;
    case CLI_NUMBERS:
        if (count == wanted || (count == 1 && strchr(form, '['))) {
            return NULL;
        }
        if (strchr(form, '[')) {
            return cli_format("one number, or %zu with commas between: %s.", wanted, form);
        }
        return wanted == 1 ? "a number, such as 12 or -0.5."
                           : cli_format("%zu numbers with commas between: %s.", wanted, form);
    case CLI_POINTS:
        return is_points(text) ? NULL : "points with spaces between, such as 0,0 40,-10.";
    default:
        return *text ? NULL : cli_format("a value: %s.", form);
    }
}

/* `source` is what a message calls the place that the text came from. */
static cli_status add_value(parser *p, cli_value value, const char *source) {
    const cli_option *option = value.option;
    if (option->type == CLI_NUMBERS || option->type == CLI_POINTS) {
        value.text = squeeze(value.text);
    }
    const char *fault = fault_in(option, value.text);
    if (fault) {
        return MISUSE(p, "%s cannot be '%.80s'. It takes %s", source, value.text, fault);
    }
    if (option->type == CLI_SOURCE) {
        p->call->is_offline = is_source_path(value.text);
        value.text = scene_name_in(value.text);
    }
    bool may_repeat = option->is_repeated || option->type == CLI_WORDS || option->type == CLI_PAIR;
    for (size_t i = 0; i < p->call->values.count; i++) {
        const cli_option *other = p->call->values.items[i].option;
        if (other == option && !may_repeat) {
            return option->type == CLI_FLAG ? CLI_OK
                                            : MISUSE(p, "%s is given twice. Keep one.", source);
        }
        if (other != option && option->rivals && other->rivals == option->rivals) {
            return MISUSE(p, "Give %s or %s, not both.", other->name, option->name);
        }
    }
    cli_need(SPX_PUSH(&p->call->values, value));
    return CLI_OK;
}

static const cli_option *find_option(const cli_option_list *options, const char *name) {
    for (size_t i = 0; i < options->count; i++) {
        const cli_option *option = options->items[i];
        if (strcmp(option->name, name) == 0 || (name[1] == option->letter && !name[2])) {
            return option;
        }
    }
    return NULL;
}

static cli_status refuse_option(const parser *p, const char *name) {
    spx_guess guess = {.wrong = name};
    for (size_t i = 0; i < p->options.count; i++) {
        if (!cli_is_argument(p->options.items[i])) {
            spx_guess_offer(&guess, p->options.items[i]->name);
        }
    }
    if (strcmp(name, "--token") == 0) {
        return MISUSE(p, "Others can see a command line, so put the token in SPINIFEX_TOKEN.");
    }
    return MISUSE(p, "Unknown option '%.64s'.%s", name, name[2] ? spx_guess_hint(&guess).text : "");
}

static cli_status take_option(parser *p) {
    const char *word = *p->words++;
    size_t length = word[1] == '-' ? strcspn(word, "=") : 2;
    const char *name = cli_format("%.*s", (int)length, word);
    const cli_option *option = find_option(&p->options, name);
    if (!option) {
        return refuse_option(p, word[1] == '-' ? name : word);
    }
    const char *text = word + length + (word[length] == '=');
    if (!word[length] && option->type != CLI_FLAG) {
        if (!*p->words || is_option(*p->words)) {
            p->awaited = *p->words ? NULL : option;
            return MISUSE(p, "%s needs a value: %s %s.", option->name, option->name,
                          cli_value_label(option));
        }
        text = *p->words++;
    }
    spx_buffer all = {0};
    spx_buffer_add_text(&all, text);
    while (option->type == CLI_POINTS && *p->words && is_points(*p->words)) {
        spx_buffer_printf(&all, " %s", *p->words++);
    }
    return add_value(p, (cli_value){option, cli_keep(&all), false}, option->name);
}

static const cli_option *next_argument(const parser *p) {
    for (size_t i = 0; i < p->options.own_count; i++) {
        const cli_option *option = p->options.items[i];
        if (cli_is_argument(option) && (option->is_repeated || !cli_get(p->call, option->name))) {
            return option;
        }
    }
    return NULL;
}

static cli_status take_argument(parser *p) {
    const char *word = *p->words++;
    const cli_option *argument = next_argument(p);
    return argument ? add_value(p, (cli_value){argument, word, false}, argument->name)
                    : MISUSE(p, "'%.80s' is one argument too many.", word);
}

const char *cli_noun_of(const char *word) {
    size_t length = strlen(word);
    const char *singular =
        cli_format("%.*s", (int)length - (length && word[length - 1] == 's'), word);
    CLI_EACH_COMMAND (command) {
        if (*word && !strchr(word, ' ') && cli_is_under(command, word)) {
            return word;
        }
        if (cli_is_under(command, cli_format("%s list", singular))) {
            return singular;
        }
    }
    return NULL;
}

cli_status cli_refuse_command(const char *noun, const char *word) {
    spx_guess guess = {.wrong = word};
    const char *elsewhere = NULL;
    CLI_EACH_COMMAND (command) {
        spx_name second = spx_words_at(command->name, 1);
        if (command->is_hidden || (noun && !cli_is_under(command, noun))) {
            continue;
        }
        spx_guess_offer(&guess, spx_words_at(command->name, noun ? 1 : 0).text);
        elsewhere = !elsewhere && strcmp(second.text, word) == 0 ? command->name : elsewhere;
    }
    if (elsewhere && *word) {
        guess = (spx_guess){word, spx_name_of(elsewhere), 0};
    }
    cli_error("Unknown command '%s%s%.64s'.%s", noun ? noun : "", noun ? " " : "", word,
              spx_guess_hint(&guess).text);
    cli_note("See 'spinifex %s%s--help'.", noun ? noun : "", noun ? " " : "");
    return CLI_USAGE;
}

/* Takes out the next word that is neither a common option nor the value of one. */
static const char *take_name(char **words, const char *unless_not_under) {
    cli_option_list common = cli_options_of(NULL);
    for (; *words && is_option(*words); words++) {
        const cli_option *option = find_option(&common, *words);
        if (!option && !strchr(*words, '=')) {
            return NULL;
        }
        words += option && option->type != CLI_FLAG && words[1];
    }
    const char *word = *words;
    if (word &&
        (!unless_not_under || cli_find_command(cli_format("%s %s", unless_not_under, word)))) {
        for (; *words; words++) {
            words[0] = words[1];
        }
        return word;
    }
    return NULL;
}

/* A plural with no verb lists: "scenes" is "scene list". */
static cli_status take_command(parser *p) {
    const char *first = take_name(p->words, NULL);
    p->noun = first ? cli_noun_of(first) : NULL;
    if (!p->noun) {
        return !first || p->is_lenient ? CLI_OK : cli_refuse_command(NULL, first);
    }
    const char *verb = take_name(p->words, p->noun);
    verb = !verb && strcmp(first, p->noun) != 0 ? "list" : verb;
    p->call->command = cli_find_command(verb ? cli_format("%s %s", p->noun, verb) : p->noun);
    const char *wrong = p->call->command ? NULL : take_name(p->words, NULL);
    return wrong && !p->is_lenient ? cli_refuse_command(p->noun, wrong) : CLI_OK;
}

static bool asks_for(char **words, const char *option) {
    for (; *words && strcmp(*words, "--") != 0; words++) {
        if (strcmp(*words, option) == 0) {
            return true;
        }
    }
    return false;
}

static cli_status take_words(parser *p) {
    p->options = cli_options_of(p->call->command);
    while (*p->words) {
        if (!p->is_past_options && strcmp(*p->words, "--") == 0) {
            p->is_past_options = true;
            p->words++;
        } else {
            CLI_TRY(!p->is_past_options && is_option(*p->words) ? take_option(p)
                                                                : take_argument(p));
        }
    }
    return CLI_OK;
}

static const char *login_name(void) {
    const char *name = spx_process_variable("USER");
    char user[256];
    return name && *name
               ? name
               : cli_format("%s", spx_process_user_name(user, sizeof user) ? user : "spinifex");
}

static cli_status fill_in(parser *p, const cli_option *option) {
    const char *set = option->variable ? spx_process_variable(option->variable) : NULL;
    bool is_author = option->variable && strcmp(option->name, "--author") == 0;
    const char *fallback = is_author ? login_name() : option->fallback;
    /* A script whose address came out empty must not edit whatever is at the default one. */
    if (set && (*set || strcmp(option->name, "--url") == 0)) {
        return add_value(p, (cli_value){option, set, true}, option->variable);
    }
    if (fallback) {
        return add_value(p, (cli_value){option, fallback, true}, option->name);
    }
    return option->is_required ? MISUSE(p, "%s is missing. %s", option->name, option->help)
                               : CLI_OK;
}

static cli_status fill_in_all(parser *p) {
    for (size_t i = 0; i < p->options.count; i++) {
        const cli_option *option = p->options.items[i];
        if (!cli_get(p->call, option->name)) {
            CLI_TRY(fill_in(p, option));
        } else if (option->needs && !cli_has(p->call, option->needs)) {
            CLI_TRY(MISUSE(p, "%s needs %s with it.", option->name, option->needs));
        }
    }
    return CLI_OK;
}

static cli_status check_source_options(const cli_call *call) {
    if (call->is_offline && cli_has(call, "--revision")) {
        return cli_misuse(call, "A source file has no revisions. Remove --revision.");
    }
    if (!call->is_offline && cli_has(call, "--models")) {
        return cli_misuse(call,
                          "--models is for a source file, and '%s' is a scene's name. Remove "
                          "--models, or write a file as ./%s.",
                          cli_get(call, "SCENE"), cli_get(call, "SCENE"));
    }
    return CLI_OK;
}

cli_status cli_parse(char **words, cli_call *out) {
    *out = (cli_call){0};
    parser p = {words, out, .is_lenient = false};
    CLI_TRY(take_command(&p));
    if (!p.noun && (asks_for(words, "--version") || asks_for(words, "-V"))) {
        out->command = cli_find_command("version");
        return CLI_OK;
    }
    if (asks_for(words, "--help") || asks_for(words, "-h")) {
        const char *topic = out->command ? out->command->name : p.noun;
        out->command = cli_find_command("help");
        cli_set(out, "COMMAND", topic);
        return CLI_OK;
    }
    CLI_TRY(take_words(&p));
    if (!out->command) {
        cli_help_overview(stderr, p.noun);
        return CLI_USAGE;
    }
    CLI_TRY(fill_in_all(&p));
    return check_source_options(out);
}

const cli_option *cli_parse_start(char **words, cli_call *out, const char **out_noun) {
    *out = (cli_call){0};
    parser p = {words, out, .is_lenient = true};
    take_command(&p);
    take_words(&p);
    const cli_option *next = p.awaited ? p.awaited : next_argument(&p);
    bool has_argument = false;
    for (size_t i = 0; i < out->values.count; i++) {
        has_argument |= cli_is_argument(out->values.items[i].option);
    }
    bool may_grow = !out->command || (!has_argument && !strchr(out->command->name, ' '));
    *out_noun = may_grow ? p.noun : NULL;
    fill_in_all(&p);
    return next;
}
