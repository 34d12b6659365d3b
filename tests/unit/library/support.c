#include "support.h"

#include "../../faults/heap_gate.h"

static _Thread_local int first_to_fail, allocations;

static bool has_run_out(const void *caller, bool is_resize) {
    (void)caller, (void)is_resize;
    return first_to_fail && ++allocations >= first_to_fail;
}

__attribute__((constructor)) static void watch_heap(void) {
    heap_refuses = has_run_out;
}

void fail_allocations(int n) {
    first_to_fail = n;
    allocations = 0;
}

static uint8_t *copy_of(const void *data, size_t size) {
    uint8_t *copy = spx_resize(NULL, size, 1);
    expect(copy, "no memory");
    return memcpy(copy, data, size);
}

/* Random bytes seldom get past a JSON parser, so half of the changes are parts of numbers. */
static void corrupt(uint8_t *data, size_t size, test_random *random) {
    static const uint8_t telling[] = "0123456789-e.\0\x7f\x80\xff";
    for (int left = 1 + random_below(random, 3); left > 0; left--) {
        data[random_below(random, (int)size)] = random_below(random, 2)
                                                    ? telling[random_below(random, sizeof telling)]
                                                    : (uint8_t)random_bits(random);
    }
}

void try_damage(const void *data, size_t size, int corruptions, reader read) {
    for (size_t length = 0; length <= size; length++) {
        uint8_t *copy = copy_of(data, length);
        expect(read(copy, length) == (length < size ? SPX_ERROR_DATA : SPX_SUCCESS),
               "%zu of %zu bytes: %s", length, size, spx_get_error());
        spx_free(copy);
    }
    test_random random = {size};
    int passed = 0;
    for (int i = 0; i < corruptions; i++) {
        uint8_t *copy = copy_of(data, size);
        corrupt(copy, size, &random);
        spx_result_t result = read(copy, size);
        expect(result == SPX_SUCCESS || result == SPX_ERROR_DATA, "%s", spx_get_error());
        passed += result == SPX_SUCCESS;
        spx_free(copy);
    }
    ck_assert_msg(passed > 0 && passed < corruptions, "%d passed", passed);
}

double number_at(const spx_json *object, const char *key) {
    return spx_json_number(spx_json_need(object, key), -1e12, 1e12, NAN);
}
