/* What is placed by hand, and single generated instances. */
#include <string.h>

#include "base/hash.h"
#include "base/json_write.h"
#include "commands/shapes.h"
#include "objects/list.h"
#include "parse.h"
#include "send.h"

static void add_object(cli_table *table, const cJSON *object) {
    const char *kind = cli_at(object, "species") ? "plant" : "";
    spx_buffer rest = {0};
    spx_put_object(&rest, NULL);
    CLI_EACH (member, object) {
        bool is_shape = spx_words_find("rect circle box polygon path", member->string) >= 0;
        kind = is_shape ? member->string : kind;
        if (strcmp(member->string, "id") != 0) {
            cli_put(&rest, member->string, member);
        }
    }
    spx_end_object(&rest);
    cli_cell(table, "%s", cli_string(object, "id"));
    cli_cell(table, "%s", kind);
    cli_cell(table, "%s", cli_text_of(&rest));
    spx_buffer_free(&rest);
}

static cli_status list_objects(cli_call *call) {
    return cli_send_list(call, "objects", "ID\tSHAPE\tOBJECT", add_object);
}

static cli_status set_object(cli_call *call) {
    return cli_has_shape(call) ? cli_send_plainly(call)
                               : cli_misuse(call, "Say what it is: --species, --rect, --circle, "
                                                  "--box, --polygon or --path.");
}

typedef struct import {
    cli_call *call;
    cli_objects objects;
    double request_bytes; /* the most that the server takes in one */
    cli_reply reply;      /* the last that changed anything */
} import;

/* Writes as many as one request holds, from `first`. Gives the index of the next. */
static size_t write_batch(const import *job, size_t first, spx_buffer *out) {
    size_t i = first;
    spx_put_object(out, NULL);
    for (; i < job->objects.list.count; i++) {
        const cli_object *object = &job->objects.list.items[i];
        size_t size = out->size + strlen(object->id) + strlen(object->json) + strlen(",\"\":}");
        if (i > first && (double)size > job->request_bytes) {
            break;
        }
        spx_put_raw(out, object->id, object->json);
    }
    spx_end_object(out);
    return i;
}

static cli_status send_batch(import *job, const char *body) {
    cli_call *call = job->call;
    cli_reply reply;
    cli_request request = cli_request_of(call);
    request.body = body;
    cli_status status = cli_http_send(&request, &reply);
    if (!status && !cli_at(reply.json, "changed")) {
        status = cli_refusal(call, &reply, cli_objects_place(&job->objects, reply.json));
    }
    if (cli_has(call, "--if-revision") && !cli_has(call, "--dry-run")) {
        cli_set(call, "--if-revision", cli_format("%.0f", cli_number(reply.json, "revision")));
    }
    if (!job->reply.json || cli_is(reply.json, "changed")) {
        cli_reply_free(&job->reply);
        job->reply = reply;
    } else {
        cli_reply_free(&reply);
    }
    return status;
}

static cli_status send_batches(import *job) {
    cli_status status = CLI_OK;
    size_t next = 0, count = job->objects.list.count;
    cli_reply_free(&job->reply);
    do {
        spx_buffer body = {0};
        size_t first = next;
        cli_progress("Sending", (double)first, (double)count, false);
        next = write_batch(job, first, &body);
        status = send_batch(job, cli_text_of(&body));
        spx_buffer_free(&body);
        if (status && first && !cli_has(job->call, "--dry-run")) {
            cli_warn("The first %zu were placed. Run this again, or 'spinifex undo'.", first);
        }
    } while (!status && next < count);
    return status;
}

/* More than one request holds are all tried first, and then sent as one step of undo. */
static cli_status rehearse(import *job) {
    spx_buffer body = {0};
    bool is_one_request = write_batch(job, 0, &body) == job->objects.list.count;
    spx_buffer_free(&body);
    if (is_one_request || cli_has(job->call, "--dry-run")) {
        return CLI_OK;
    }
    if (!cli_get(job->call, "--group")) {
        cli_set(job->call, "--group", cli_format("import-%s", spx_hash_hex(cli_random()).text));
    }
    cli_set(job->call, "--dry-run", "");
    cli_status status = send_batches(job);
    cli_set(job->call, "--dry-run", NULL);
    return status;
}

static cli_status prepare(import *job) {
    cli_reply scene, health = {0};
    const char *mark = cli_get(job->call, "--decimal");
    char decimal = !mark ? 0 : strcmp(mark, "comma") == 0 ? ',' : '.';
    cli_status status = cli_fetch_json(job->call, cli_fill(job->call, "scenes/{SCENE}"), &scene);
    status = status ? status : cli_fetch_json(job->call, "health", &health);
    if (!status) {
        job->request_bytes = cli_number(cli_at(health.json, "limits"), "json_bytes");
        status = cli_objects_read(cli_get(job->call, "FILE"), cli_at(scene.json, "species"),
                                  decimal, &job->objects);
    }
    if (!status) {
        cli_objects_warn_of_strays(&job->objects, scene.json);
    }
    cli_reply_free(&scene);
    cli_reply_free(&health);
    return status;
}

static cli_status import_objects(cli_call *call) {
import job = {.call = call };
    cli_status status = prepare(&job);
    status = status ? status : rehearse(&job);
    status = status ? status : send_batches(&job);
    if (!status && cli_has(call, "--json")) {
        cli_print_document(cli_text_of(&job.reply.body));
    } else if (!status) {
        cli_show_edit(call, job.reply.json, "imported %s",
                      cli_count((double)job.objects.list.count, "object").text);
    }
    cli_objects_free(&job.objects);
    cli_reply_free(&job.reply);
    return status;
}

static void show_pin(const cli_call *call, const cJSON *reply) {
    cli_show_edit(call, reply, "pinned it as the object %s",
                  cli_string(cli_at(reply, "object"), "id"));
}

/* clang-format off */
#define ID CLI_ARGUMENT("ID", CLI_NAME, NULL, "The object's id.")
#define INSTANCE CLI_ARGUMENT("INSTANCE", CLI_TEXT, NULL, "Its id, as 'spinifex query' gives it.")
#define NEAREST_TO(point) "id=$(spinifex query station --near " point " --radius 40 --solid -n 1 | cut -f1)\n"

const cli_command cli_object_commands[] = {
    {"object import", "Place many objects, from CSV or JSON",
     "They are placed together or not at all, and replace any of the same ids. JSON is an object "
     "by id, in which null deletes; an array; or what 'object list --json' prints.\n"
     "CSV may be as a spreadsheet in any country saves it. One row names the columns, in any order "
     "and case. A plant has species, x and z, and may have yaw, scale, variant and vigour. A circle "
     "has x, z and radius. A box has x, z, width and depth, and may have yaw. A polygon has points, "
     "written 0 0; 40 -10; 20 30, and a path has points and width. Any shape may have margin, "
     "soft_edge and roots. The columns id and shape are optional, and a species needs no layer "
     "before it unless two layers have it.",
     "spinifex object import station camp.csv",
     CLI_OPTIONS(CLI_SCENE, CLI_ARGUMENT("FILE", CLI_PATH, NULL, "The file."),
        CLI_OPTION("--decimal", "point|comma", CLI_CHOICE, NULL, "The CSV's decimal mark, if its numbers leave doubt.")),
     .effect = CLI_EDITS, .route = "PATCH scenes/{SCENE}/objects", .run = import_objects},

    {"object set", "Place a plant, or a shape that keeps the ground clear", NULL,
     "spinifex object set station road --path -64,-20 0,-14 64,-30 --width 6 --margin 1\n"
     "spinifex object set station old-tree --species vegetation/mulga --position 20,5 --scale 1.4",
     CLI_OPTIONS(CLI_SCENE, ID,
        CLI_SHAPE_OPTIONS(""),
        CLI_OPTION("--margin", "METRES", CLI_NUMBERS, "/margin", "Keep this much more clear around the shape."),
        CLI_OPTION("--soft-edge", "METRES", CLI_NUMBERS, "/soft_edge", "Growth returns over this distance beyond."),
        CLI_OPTION("--roots", "METRES", CLI_NUMBERS, "/roots", "Its surroundings respond as to roots this long."),
        CLI_OPTION("--species", "KEY", CLI_TEXT, "/species", "A plant, as LAYER/SPECIES.", .rivals = 1, .needs = "--position"),
        CLI_OPTION("--position", "X,Z", CLI_NUMBERS, "/position", "Where the plant stands.", .needs = "--species"),
        CLI_OPTION("--yaw", "DEGREES", CLI_NUMBERS, "/yaw", "How it is turned.", .needs = "--species"),
        CLI_OPTION("--scale", "N", CLI_NUMBERS, "/scale", "Its size.", .needs = "--species"),
        CLI_OPTION("--variant", "N", CLI_COUNT, "/variant", "Which of its models.", .needs = "--species"),
        CLI_OPTION("--vigour", "N", CLI_NUMBERS, "/vigour", "From 0 to 1.", .needs = "--species")),
     .effect = CLI_EDITS, .route = "PUT scenes/{SCENE}/objects/{ID}", .run = set_object, .done = "placed {ID}"},

    {"object list", "List what was placed by hand", NULL,
     "spinifex objects station --rect -64,-48,0,0",
     CLI_OPTIONS(CLI_SCENE, CLI_RECT("?rect", "Only those that touch this."), CLI_LIMIT),
     .route = "GET scenes/{SCENE}/objects", .run = list_objects},

    {"object delete", "Delete an object", NULL,
     "spinifex object delete station old-tree",
     CLI_OPTIONS(CLI_SCENE, ID),
     .effect = CLI_EDITS, .route = "DELETE scenes/{SCENE}/objects/{ID}", .done = "deleted {ID}"},

    {"instance remove", "Take one generated instance away, for good", NULL,
     NEAREST_TO("0,0")
     "spinifex instance remove station \"$id\"",
     CLI_OPTIONS(CLI_SCENE, INSTANCE),
     .effect = CLI_EDITS, .route = "DELETE scenes/{SCENE}/instances/{INSTANCE}", .done = "removed {INSTANCE}"},

    {"instance restore", "Forget an instance's removal", NULL,
     "spinifex instance restore station \"$id\"",
     CLI_OPTIONS(CLI_SCENE, INSTANCE),
     .effect = CLI_EDITS, .route = "POST scenes/{SCENE}/instances/{INSTANCE}/restore", .done = "restored {INSTANCE}"},

    {"instance pin", "Turn a generated instance into a placed plant", NULL,
     NEAREST_TO("-30,30")
     "spinifex instance pin station \"$id\" --id landmark",
     CLI_OPTIONS(CLI_SCENE, INSTANCE, CLI_OPTION("--id", "ID", CLI_NAME, "/id", "The new object's id.")),
     .effect = CLI_EDITS, .route = "POST scenes/{SCENE}/instances/{INSTANCE}/pin", .show = show_pin},
    {0},
};
/* clang-format on */
