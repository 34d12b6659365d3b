/* The table of the kinds of fact that a scene is made of. A fact is a small piece of JSON under a
 * kind and a name, such as the layer "grass".
 *
 * Storing, the source file, comparing, undo and dirty areas ask a kind's spx_fact_type how to treat
 * it. So a new kind is one row here, and a fact_NAME.c that defines its type. */
#ifndef SPX_SCENE_FACT_KINDS_H
#define SPX_SCENE_FACT_KINDS_H

#include "core/base/buffer.h"
#include "core/ecology/object.h"

/* X(constant, word, type). The words are stored, and never change. The constants are not stored,
 * and the rows may come in any order. */
#define SPX_FACT_KIND_MAP(X)                     \
    X(SETTING, "setting", spx_setting_fact_type) \
    X(OBJECT, "object", spx_object_fact_type)    \
    X(REMOVAL, "removal", spx_removal_fact_type) \
    X(LAYER, "layer", spx_layer_fact_type)       \
    X(BIOME, "biome", spx_biome_fact_type)       \
    X(HEIGHTMAP, "sheet", spx_heightmap_fact_type)

typedef enum spx_fact_kind {
#define X(constant, word, type) SPX_FACT_##constant,
    SPX_FACT_KIND_MAP(X)
#undef X
        SPX_FACT_KIND_COUNT
} spx_fact_kind;

/* The name of one of a scene's maps of tiles. */
typedef struct spx_map_name {
    char text[SPX_NAME_LENGTH + 16];
} spx_map_name;

struct spx_edit;
struct spx_fact;
struct spx_fact_merge;
struct spx_scene;

/* How one kind of fact behaves. A type gives only the members that apply to it. */
typedef struct spx_fact_type {
    /* Reading. A scene keeps a kind that has `read_object` in its object set, which finds many
     * small things by place, and any other kind in its list of facts. */

    /* Checks the JSON, and fills the fields of the fact that belong to this kind. */
    void (*read)(spx_json json, struct spx_fact *fact);
    spx_err (*read_object)(const char *name, spx_json json, const spx_object **out);
    unsigned object_roles;     /* bit 1 << role, for each that `read_object` may give */
    bool is_named_by_instance; /* its name is an instance's id, which `read_object` checks */

    /* Tiles. */

    /* The map whose tiles are part of the fact's value: compared, replaced and removed with it. */
    spx_map_name (*own_map)(const char *name);
    bool has_paint; /* it owns the density and weight maps of its name, whose tiles change singly */

    /* Dirty areas. */

    /* The ground on which the scene's fact of this name acts directly; empty if there is no such
     * fact. Only a kind in the object set has it. The others act through the land's terrain, which
     * is compared, or through its settings and plan, a change to which makes the whole scene dirty.
     */
    spx_rect (*area)(const struct spx_scene *scene, const spx_plan *plan, const char *name);

    /* The source file. A fact is one line there, {WORD: name, "value": JSON}. */

    /* Sets it from a line's value, with the text that an edit would give it. A kind in the list of
     * facts that has none takes several lines, which core/source reads and writes itself. */
    spx_err (*set_from_line)(struct spx_edit *edit, const char *name, spx_json value);
    /* The members of an import's reply that count, and that list, the facts that it removed. */
    const char *removed_count_key, *removed_names_key;
    bool can_move;           /* an edit may take its line to another region of the file */
    const char *description; /* for messages, in place of a name that means nothing to people */

    /* Undo and redo. */

    /* Writes what results from a change to another value than the one that it was made to. False
     * if what it changed is not there. With NULL, a change sets the whole value. */
    bool (*merge)(const struct spx_fact_merge *merge, spx_buffer *out);
    const char *noun; /* for the message when `merge` is false; NULL for the word */
    struct {
        /* Whether making a fact with this JSON is refused where there is one already. With NULL,
         * the later takes the place of the earlier. */
        bool (*applies)(const char *json);
        const char *verb, *state; /* "Revision 7 VERB 'name', which would be STATE already." */
    } clash;
    /* Whether later paint might have gone otherwise without a change to the fact of this name. */
    bool (*affects_paint)(const char *name);
    bool is_replaced_by_terrain; /* a later import that covers its `rect`, or has its name, removes
                                    it */
    bool can_link; /* its `link` names another of its kind, which cannot be deleted meanwhile */
    /* Refuses a resolved scene that undo has made, and that no run of edits could. */
    spx_err (*check_after_undo)(const struct spx_scene *scene, const char *name,
                                spx_problem *problem);
} spx_fact_type;

extern const spx_fact_type spx_setting_fact_type, spx_object_fact_type, spx_removal_fact_type,
    spx_layer_fact_type, spx_biome_fact_type, spx_heightmap_fact_type;

const spx_fact_type *spx_fact_type_of(spx_fact_kind kind);
const char *spx_fact_word(spx_fact_kind kind);

/* False, with *out untouched, for NULL and for a word that is no kind's. */
bool spx_fact_kind_find(const char *word, spx_fact_kind *out);

/* The type of the kind that has this word, or NULL. */
const spx_fact_type *spx_fact_type_find(const char *word);

/* The kind of the fact that an entry of the object set was read from. */
spx_fact_kind spx_fact_kind_of_object(const spx_object *object);

#endif
