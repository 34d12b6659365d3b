/* The table of the kinds of fact: what each row must keep to. */
#include "../harness.h"
#include "core/scene/scene.h"

TEST(the_stored_words_keep_their_meanings) {
    static const struct {
        const char *word;
        spx_fact_kind kind;
    } stored[] = {
        {"setting", SPX_FACT_SETTING}, {"layer", SPX_FACT_LAYER},   {"biome", SPX_FACT_BIOME},
        {"sheet", SPX_FACT_HEIGHTMAP}, {"object", SPX_FACT_OBJECT}, {"removal", SPX_FACT_REMOVAL},
    };
    for (size_t i = 0; i < SPX_COUNT(stored); i++) {
        ck_assert_str_eq(spx_fact_word(stored[i].kind), stored[i].word);
    }
    /* The log and inventories use these beside the kinds' words. */
    ck_assert_ptr_null(spx_fact_type_find("wind"));
    ck_assert_ptr_null(spx_fact_type_find("paint"));
    ck_assert_ptr_null(spx_fact_type_find(NULL));
}
END_TEST

TEST_ROUNDS(a_kind_is_found_by_its_word_and_its_type_fits_together, SPX_FACT_KIND_COUNT) {
    spx_fact_kind kind = (spx_fact_kind)_i, found = SPX_FACT_KIND_COUNT;
    ck_assert(spx_fact_kind_find(spx_fact_word(kind), &found));
    ck_assert_int_eq(found, kind);

    const spx_fact_type *type = spx_fact_type_of(kind);
    ck_assert(!type->read_object == !type->object_roles);
    if (type->read_object) {
        ck_assert(type->area && !type->read && !type->set_from_line);
        ck_assert(!type->own_map && !type->has_paint);
    } else {
        ck_assert(!type->is_named_by_instance);
    }
    ck_assert(!type->is_replaced_by_terrain || type->own_map);
    ck_assert(!type->clash.applies || (type->clash.verb && type->clash.state));
}
END_TEST

TEST(each_role_of_an_object_belongs_to_one_kind) {
    unsigned roles = 0;
    for (spx_fact_kind kind = 0; kind < SPX_FACT_KIND_COUNT; kind++) {
        ck_assert(!(roles & spx_fact_type_of(kind)->object_roles));
        roles |= spx_fact_type_of(kind)->object_roles;
    }
    ck_assert_uint_eq(roles, (1u << SPX_OBJECT_ROLE_COUNT) - 1);
}
END_TEST
