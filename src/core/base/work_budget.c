#include "core/base/work_budget.h"

#include "core/base/limits.h"

enum { SMALL_BYTES = 1 << 20 };

spx_err spx_work_budget_check(const spx_work_budget *budget, spx_problem *problem) {
    if (budget && budget->is_cancelled &&
        atomic_load_explicit(budget->is_cancelled, memory_order_relaxed)) {
        return SPX_FAIL(problem, CANCELLED,
                        "The work was dropped, since its client left or the server is stopping.");
    }
    return SPX_OK;
}

spx_err spx_work_budget_take(spx_work_budget *budget, size_t bytes, spx_problem *problem) {
    if (!budget || !budget->budget_bytes) {
        return SPX_OK;
    }
    size_t limit = (size_t)SPX_LIMIT(WORK_BUDGET_BYTES);
    size_t own = atomic_load(&budget->taken_bytes) + bytes;
    size_t all = atomic_load(budget->budget_bytes);
    do {
        bool is_shut_out = all + bytes > limit && all + bytes > own + limit / 8;
        if (own > SMALL_BYTES &&
            (is_shut_out || (budget->most_bytes && own > budget->most_bytes))) {
            return SPX_FAIL(problem, OVERLOADED,
                            "Requests like this are using their %zu bytes of memory (the limit "
                            "work_budget_bytes). Retry shortly, or ask for less.",
                            limit);
        }
    } while (!atomic_compare_exchange_weak(budget->budget_bytes, &all, all + bytes));
    atomic_fetch_add(&budget->taken_bytes, bytes);
    return SPX_OK;
}

void spx_work_budget_end(spx_work_budget *budget) {
    size_t bytes = atomic_exchange(&budget->taken_bytes, 0);
    if (bytes) {
        atomic_fetch_sub(budget->budget_bytes, bytes);
    }
}
