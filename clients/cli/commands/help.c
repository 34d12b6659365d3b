/* help, version and shell completion. The shells' scripts only ask this program what may come next,
 * so they know every command and option, and the server's scenes too. */
#include "help.h"

#include <string.h>

#include "parse.h"
#include "platform/paths.h"
#include "send.h"

/* The answer that leaves it to the shell to offer files. */
#define FILES ":files"

static const char *const scripts[] = {
    "# Completion of spinifex for bash.\n"
    "_spinifex() {\n"
    "    local line words\n"
    "    COMPREPLY=()\n"
    "    read -ra words <<<\"${COMP_LINE:0:COMP_POINT}\"\n"
    "    [[ ${COMP_LINE:COMP_POINT-1:1} != ' ' ]] || words+=('')\n"
    "    while IFS= read -r line; do\n"
    "        if [[ $line == " FILES " ]]; then\n"
    "            compopt -o default\n"
    "        else\n"
    "            COMPREPLY+=(\"${line%%$'\\t'*}\")\n"
    "        fi\n"
    "    done < <(\"${1/#\\~/${HOME-}}\" complete -- \"${words[@]:1}\" 2>/dev/null)\n"
    "}\n"
    "complete -F _spinifex spinifex\n",

    "#compdef spinifex\n"
    "_spinifex() {\n"
    "    local -a offers\n"
    "    offers=(${(f)\"$(${~words[1]} complete -- \"${(@Q)words[2,CURRENT]}\" 2>/dev/null)\"})\n"
    "    compset -P '--*='\n"
    "    if [[ $offers[1] == " FILES " ]]; then\n"
    "        _files\n"
    "    else\n"
    "        offers=(\"${(@)offers//$'\\t'/:}\")\n"
    "        _describe spinifex offers\n"
    "    fi\n"
    "}\n"
    "if [[ $funcstack[1] == _spinifex ]]; then _spinifex; else compdef _spinifex spinifex; fi\n",

    "# Completion of spinifex for fish.\n"
    "function __spinifex_complete\n"
    "    set -l words (commandline -opc)\n"
    "    set -l word (commandline -ct)\n"
    "    set -l program $words[1]\n"
    "    set -e words[1]\n"
    "    set -l offers ($program complete -- $words \"$word\" 2>/dev/null)\n"
    "    set -l option (string match -r -- '^--[^=]*=' \"$word\")\n"
    "    if test \"$offers[1]\" = " FILES "\n"
    "        set offers (__fish_complete_path (string replace -r -- '^--[^=]*=' '' \"$word\"))\n"
    "    end\n"
    "    string join \\n -- \"$option\"$offers\n"
    "end\n"
    "complete -c spinifex -f -a '(__spinifex_complete)'\n",
};

#define SHELLS "bash|zsh|fish"

static cli_status print_script(cli_call *call) {
    const cli_value *shell = cli_next_value(call, "SHELL", NULL);
    fputs(scripts[spx_words_find(cli_choices(shell->option), shell->text)], stdout);
    return CLI_OK;
}

static bool has_offered;

static void offer(const char *start, const char *word, const char *meaning) {
    if (strncmp(word, start, strlen(start)) == 0) {
        printf("%s%s%s\n", word, *meaning ? "\t" : "", meaning);
        has_offered = true;
    }
}

static void offer_commands(const char *start, const char *noun) {
    const char *offered = " ";
    CLI_EACH_COMMAND (command) {
        spx_name word = spx_words_at(command->name, noun ? 1 : 0);
        if (*word.text && !command->is_hidden && (!noun || cli_is_under(command, noun)) &&
            !strstr(offered, cli_format(" %s ", word.text))) {
            offered = cli_format("%s%s ", offered, word.text);
            bool is_whole = noun || !strchr(command->name, ' ');
            offer(start, word.text, is_whole ? command->summary : "");
        }
    }
}

/* Asks the server, briefly, for the names of its scenes, biomes, models or a scene's layers. */
static void offer_names(cli_call *line, const char *start, const char *kind) {
    static const char *const lists[] = {"scenes", "biomes", "models", "layers"};
    int index = spx_words_find("SCENE BIOME MODEL LAYER", kind);
    const char *scene = cli_get(line, "SCENE");
    if (index < 0 || !cli_get(line, "--url") || line->is_offline || (index == 3 && !scene)) {
        return;
    }
    cli_set(line, "--retries", "0");
    cli_set(line, "--timeout", "2");
    cli_reply reply = {0};
    cli_request request = {"GET",
                           .path = index == 3 ? cli_format("scenes/%s", scene) : lists[index]};
    if (!cli_connect(line) && !cli_http_send(&request, &reply)) {
        CLI_EACH (item, cli_at(reply.json, lists[index])) {
            const char *name = item->string ? item->string : cli_string(item, "name");
            if (spx_name_is_valid(name)) {
                offer(start, name, "");
            }
        }
    }
    cli_reply_free(&reply);
}

static void offer_values(cli_call *line, const char *start, const cli_option *option) {
    if (option->type == CLI_PATH) {
        puts(FILES);
    } else if (option->type == CLI_SOURCE) {
        if (spx_path_name(start) == start) {
            offer_names(line, start, option->name);
        }
        if (!has_offered) { /* the shells take words or files, but not both */
            puts(FILES);
        }
    } else if (option->type == CLI_NAME) {
        offer_names(line, start, option->value ? option->value : option->name);
    } else if (option->value && strchr(cli_value_label(option), '|')) {
        const char *words = cli_choices(option);
        for (int i = 0; *spx_words_at(words, i).text; i++) {
            offer(start, spx_words_at(words, i).text, "");
        }
    }
}

static void offer_next(char **words, const char *start) {
    cli_call line;
    const char *noun;
    const cli_option *next = cli_parse_start(words, &line, &noun);
    bool is_help = line.command && strcmp(line.command->name, "help") == 0;
    if (*start == '-') {
        cli_option_list options = cli_options_of(line.command);
        for (size_t i = 0; i < options.count; i++) {
            offer(start, options.items[i]->name, options.items[i]->help);
        }
    } else if (next && !cli_is_argument(next)) {
        offer_values(&line, start, next);
    } else if (is_help || !line.command) {
        offer_commands(start, is_help ? cli_get(&line, "COMMAND") : noun);
    } else {
        offer_commands(start, noun ? noun : "");
        if (next) {
            offer_values(&line, start, next);
        }
    }
    spx_free(line.values.items);
}

static cli_status complete(cli_call *call) {
    char **words = spx_alloc(call->values.count + 1, sizeof *words);
    cli_need(words);
    size_t count = 0;
    CLI_EACH_VALUE (word, call, "WORD") {
        words[count++] = cli_format("%s", word->text);
    }
    char *start = count ? words[count - 1] : cli_format("%s", ""), *equals = strchr(start, '=');
    if (start[0] == '-' && equals) { /* the word is --option=VALUE, so complete the value */
        *equals = '\0';
        start = equals + 1;
    } else if (count) {
        words[count - 1] = NULL;
    }
    offer_next(words, start);
    spx_free(words);
    return CLI_OK;
}

static cli_status help(cli_call *call) {
    spx_buffer words = {0};
    CLI_EACH_VALUE (word, call, "COMMAND") {
        spx_buffer_printf(&words, "%s%s", words.size ? " " : "", word->text);
    }
    const char *topic = cli_keep(&words), *first = cli_format("%s", spx_words_at(topic, 0).text);
    const char *noun = cli_noun_of(first), *verb = topic + strcspn(topic, " ");
    const cli_command *command = noun ? cli_find_command(cli_format("%s%s", noun, verb)) : NULL;
    if (command) {
        cli_help_command(stdout, command);
    } else if (*topic && (!noun || *verb)) {
        return cli_refuse_command(noun, noun ? verb + 1 : first);
    } else {
        cli_help_overview(stdout, noun);
    }
    return CLI_OK;
}

static cli_status print_version(cli_call *call) {
    puts(cli_has(call, "--json") ? "{\"version\":\"" SPX_VERSION "\"}" : "spinifex " SPX_VERSION);
    return CLI_OK;
}

static cli_status write_manual(cli_call *call) {
    return cli_help_write_manual(cli_get(call, "FOLDER"));
}

/* clang-format off */
const cli_command cli_help_commands[] = {
    {"help", "Explain a command", NULL,
     "spinifex help scene create",
     CLI_OPTIONS(CLI_OPTION("COMMAND", NULL, CLI_TEXT, NULL, "Its word or words.", .is_repeated = true)),
     .effect = CLI_LOCAL, .run = help},

    {"version", "Show the version", NULL,
     "spinifex --version",
     .effect = CLI_LOCAL, .run = print_version},

    {"completion", "Print a shell's completion script",
     "An installed spinifex has these in place already. They complete commands, options and the "
     "names of scenes, layers, biomes and models.",
     "source <(spinifex completion bash)",
     CLI_OPTIONS(CLI_OPTION("SHELL", SHELLS, CLI_CHOICE, NULL, "The shell.", .is_required = true)),
     .effect = CLI_LOCAL, .run = print_script},

    {"complete", "List what may end a command line, for the completion scripts", NULL,
     "spinifex complete -- scene cr",
     CLI_OPTIONS(CLI_OPTION("WORD", NULL, CLI_ANY, NULL, "The line so far.", .is_repeated = true)),
     .effect = CLI_LOCAL, .run = complete, .is_hidden = true},

    {"manual", "Write the man pages, for the build", NULL,
     "spinifex manual man1",
     CLI_OPTIONS(CLI_ARGUMENT("FOLDER", CLI_PATH, NULL, "Where to write.")),
     .effect = CLI_LOCAL, .run = write_manual, .is_hidden = true},
    {0},
};
/* clang-format on */
