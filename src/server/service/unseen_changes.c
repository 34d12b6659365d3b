#include "server/service/unseen_changes.h"

#include <string.h>

#include "server/store/source_files.h"

/* Of each of the file's items: whether a remembered file had it, and had it with that value. */
enum { KNOWN = 1, HELD = 2 };

typedef struct search {
    const spx_bytes *file, *now;
    const char *importer;
    uint8_t *marks;
    size_t files_seen;
    size_t nearest; /* the fewest items in which one of them has differed from the file */

    const spx_bytes *base;       /* the latest that the file has seen; NULL if that is not known */
    const spx_bytes *own_import; /* the latest of all, if the same person imported it */

    spx_mentions *unseen;
    spx_map_name last_paint; /* that was mentioned */
} search;

static void hold(const spx_bytes **place, const spx_bytes *items) {
    spx_release(*place);
    *place = spx_retain(items);
}

static void consider(void *user, const spx_source_file_row *row) {
    search *s = user;
    size_t count = spx_inventory_count(row->items), known = 0, held = 0, first_held = 0;
    for (size_t i = 0; i < count; i++) {
        spx_inventory_item item = spx_inventory_at(row->items, i);
        ptrdiff_t index = spx_inventory_find(s->file, item.key);
        bool is_held = index >= 0 && spx_inventory_at(s->file, (size_t)index).value == item.value;
        if (index >= 0) {
            known++;
            held += is_held;
            first_held += is_held && !(s->marks[index] & HELD);
            s->marks[index] |= is_held ? KNOWN | HELD : KNOWN;
        }
    }
    /* One line in common may be chance, as when two people set the same seed. So a later file must
     * also be nearer than any before it. */
    size_t distance = count + spx_inventory_count(s->file) - known - held;
    bool is_seen = first_held > 0 && distance < s->nearest;
    s->nearest = SPX_MIN(s->nearest, distance);
    /* The oldest is the first to hold everything, which shows nothing. The file is taken to come
     * from it only if there was none before, and the two are mostly alike. */
    if (s->files_seen++ ? is_seen : row->is_first && 2 * held > count) {
        hold(&s->base, row->items);
    }
    bool is_own = *s->importer && spx_text_equal(row->importer, s->importer);
    hold(&s->own_import, is_own ? row->items : NULL);
}

static void mention(search *s, const char *kind, const char *name, const char *what) {
    const spx_fact_type *type = spx_fact_type_find(kind);
    if (strcmp(kind, "paint") == 0) {
        spx_map_name layer = spx_value_map(name);
        layer.text[strcspn(layer.text, ":")] = '\0';
        if (strcmp(layer.text, s->last_paint.text) != 0) {
            s->last_paint = layer;
            spx_mentions_add(s->unseen, "paint on '%s'", layer.text);
        }
    } else if (strcmp(kind, "wind") == 0) {
        spx_mentions_add(s->unseen, "the wind");
    } else if (type && type->description) {
        spx_mentions_add(s->unseen, "%s", type->description);
    } else {
        spx_mentions_add(s->unseen, "the %s%s '%s'", what, kind, name);
    }
}

/* Whoever imported a value has seen it, so their next file may change it to a new one. If that file
 * has the value from before their import, it is stale all the same. */
static bool is_unseen(const search *s, uint64_t key, uint64_t now, uint64_t wanted) {
    uint64_t seen = spx_inventory_value(s->base, key);
    bool is_own = s->base && s->own_import && spx_inventory_value(s->own_import, key) == now;
    return now != wanted && now != seen && !(is_own && wanted != seen);
}

static void check_present(void *user, spx_inventory_item item, const char *kind, const char *name) {
    search *s = user;
    if (is_unseen(s, item.key, item.value, spx_inventory_value(s->file, item.key))) {
        mention(s, kind, name, "");
    }
}

/* Git drops an object's deletion when the other branch has moved it far, so a file may have seen a
 * deletion and still bring the object back. */
static void check_absent(void *user, spx_inventory_item item, const char *kind, const char *name) {
    search *s = user;
    const spx_fact_type *type = spx_fact_type_find(kind);
    bool was_deleted =
        type && type->can_move && s->marks[spx_inventory_find(s->file, item.key)] & KNOWN;
    if (!spx_inventory_value(s->now, item.key) &&
        (was_deleted || is_unseen(s, item.key, 0, item.value))) {
        mention(s, kind, name, "deletion of the ");
    }
}

spx_err spx_find_unseen(spx_db *db, spx_contents now, uint64_t revision, spx_contents file,
                        const char *importer, spx_mentions *out, spx_problem *problem) {
    search s = {file.inventory, .importer = importer, .nearest = SIZE_MAX, .unseen = out};
    s.marks = spx_alloc(spx_inventory_count(s.file), sizeof *s.marks);
    if (!s.marks) {
        return spx_no_memory(problem);
    }
    /* A scene that has only just been made, blank, has nothing to lose to a file from elsewhere. */
    bool is_blank = revision == 1 && now.scene->objects.count == 0 && now.scene->maps.count == 0;
    if (!spx_source_files_visit(db, consider, &s, problem) && (s.base || !is_blank) &&
        !spx_inventory_make(now.scene, now.wind, &s.now, problem) &&
        !spx_scene_visit_items(now.scene, now.wind, check_present, &s, problem)) {
        spx_scene_visit_items(file.scene, file.wind, check_absent, &s, problem);
    }
    spx_release(s.now);
    spx_release(s.base);
    spx_release(s.own_import);
    spx_free(s.marks);
    return problem->code;
}
