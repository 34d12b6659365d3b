#include "../harness.h"
#include "core/base/json_read.h"
#include "core/base/work_budget.h"

#define BUDGET ((size_t)SPX_MAX_WORK_BUDGET_BYTES)

static bool takes(spx_work_budget *budget, size_t bytes) {
    return spx_work_budget_take(budget, bytes, &(spx_problem){0}) == SPX_OK;
}

TEST(a_budget_is_shared_to_the_byte_and_given_back) {
    atomic_size_t budget = 0;
    spx_work_budget a = {.budget_bytes = &budget}, b = {.budget_bytes = &budget};
    ck_assert(takes(&a, BUDGET / 2) && takes(&b, BUDGET / 2));
    ck_assert(!takes(&a, 1) && !takes(&b, 1));
    spx_work_budget_end(&a);
    ck_assert(takes(&b, 1));
    spx_work_budget_end(&b);
    ck_assert_uint_eq(atomic_load(&budget), 0);
}
END_TEST

TEST(the_small_and_the_lone_may_pass_a_budget) {
    atomic_size_t budget = 0;
    spx_work_budget lone = {.budget_bytes = &budget}, small = {.budget_bytes = &budget};
    ck_assert(takes(&lone, 2 * BUDGET) && takes(&small, 1 << 20) && takes(&lone, BUDGET));
    ck_assert(!takes(&small, 1));
}
END_TEST

TEST(the_estimate_of_a_tree_counts_its_values) {
    ck_assert_uint_gt(spx_json_tree_bytes("[0,0,0,0,0]", 11), 40 * 11);
    ck_assert_uint_lt(spx_json_tree_bytes("[123456789]", 11), 20 * 11);
}
END_TEST
