/* The part of send.h that deals with lists. */
#include <string.h>

#include "core/base/json_write.h"
#include "platform/terminal.h"
#include "send.h"

enum { PAGE_ITEMS = 10000 };

cli_pages cli_pages_from(const char *path) {
    cli_pages pages = {0};
    spx_buffer_add_text(&pages.path, path);
    return pages;
}

bool cli_pages_next(const cli_call *call, cli_pages *pages) {
    if (pages->page.json) {
        const char *next = cli_string(pages->page.json, "next");
        spx_buffer path = {0};
        if (!*next || (pages->status = cli_http_resolve(cli_text_of(&pages->path), next, &path))) {
            return false;
        }
        cli_reply_free(&pages->page);
        spx_buffer_free(&pages->path);
        pages->path = path;
    }
    pages->status = cli_fetch_json(call, cli_text_of(&pages->path), &pages->page);
    return !pages->status;
}

cli_status cli_pages_end(cli_pages *pages) {
    cli_reply_free(&pages->page);
    spx_buffer_free(&pages->path);
    return pages->status;
}

typedef struct listing {
    const cli_call *call;
    const char *key;
    void (*add_row)(cli_table *table, const cJSON *item);
    cli_table table;
    double left; /* items still wanted */
    size_t pages, items;
} listing;

/* The first page's members other than the list, and the list's opening. */
static void start_joining(const listing *list, const cJSON *page) {
    spx_buffer out = {0};
    spx_put_object(&out, NULL);
    CLI_EACH (member, page) {
        if (strcmp(member->string, list->key) != 0 && strcmp(member->string, "next") != 0) {
            cli_put(&out, member->string, member);
        }
    }
    spx_put_array(&out, list->key);
    cli_print_json(cli_keep(&out));
}

static void join_item(const listing *list, const cJSON *item) {
    spx_buffer out = {0};
    cli_put(&out, NULL, item);
    cli_print_json(list->items ? "," : "");
    cli_print_json(cli_text_of(&out));
    spx_buffer_free(&out);
}

/* Gives whether it was the last. */
static bool take_page(listing *list, const cli_reply *page) {
    const cJSON *items = cli_at(page->json, list->key);
    double count = cJSON_GetArraySize(items);
    bool is_last = count >= list->left || !*cli_string(page->json, "next");
    bool is_json = cli_has(list->call, "--json");
    if (is_json && list->pages++ == 0) {
        if (is_last && count <= list->left) {
            cli_print_document(cli_text_of(&page->body));
            return true;
        }
        start_joining(list, page->json);
    }
    for (const cJSON *item = cli_first(items); item && list->left > 0; item = item->next) {
        if (is_json) {
            join_item(list, item);
        } else {
            list->add_row(&list->table, item);
            cli_end_row(&list->table);
        }
        list->left--;
        list->items++;
    }
    if (is_json && is_last) {
        cli_print_document("],\"next\":null}");
    }
    return is_last;
}

static bool takes_limit(const cli_command *command) {
    cli_option_list options = cli_options_of(command);
    for (size_t i = 0; i < options.own_count; i++) {
        if (strcmp(options.items[i]->name, "--limit") == 0) {
            return true;
        }
    }
    return false;
}

cli_status cli_send_list(const cli_call *call, const char *key, const char *headings,
                         void (*add_row)(cli_table *table, const cJSON *item)) {
    listing list = {call,
                    key,
                    add_row,
                    {.headings = headings},
                    .left = cli_get_number(call, "--limit", INFINITY)};
    const char *first = cli_request_of(call).path;
    if (takes_limit(call->command)) {
        first = cli_with_parameter(first, "limit",
                                   cli_format("%.0f", spx_clamp(list.left, 1, PAGE_ITEMS)));
    }
    cli_pages pages = cli_pages_from(first);
    while (cli_pages_next(call, &pages) && !take_page(&list, &pages.page)) {
        cli_flush();
    }
    cli_status status = cli_pages_end(&pages);
    cli_end_table(&list.table);
    if (!status && !list.items && !cli_has(call, "--json") && spx_is_terminal(stdout)) {
        cli_note("No %s.", key);
    }
    return status;
}
