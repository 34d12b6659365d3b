#include <fnmatch.h>
#include <string.h>

#include "../harness.h"
#include "assets/models/name_pattern.h"
#include "core/base/memory.h"

static void join_at_random(test_random *random, const char *const *parts, int part_count,
                           char *out) {
    *out = '\0';
    for (int count = random_below(random, 6); count > 0; count--) {
        const char *part = parts[random_below(random, part_count)];
        memcpy(out + strlen(out), part, strlen(part) + 1);
    }
}

TEST(names_match_as_they_do_in_a_shell) {
    static const char *const pieces[] = {"a", "b",     "1",    "*",    "*",    "?",           "\\*",
                                         "]", "[a-c]", "[!a]", "[]a]", "[a-]", "[[:digit:]b]"};
    static const char *const letters[] = {"a", "b", "1", "*", "]", "-"};
    test_random random = {5};
    int matches = 0;
    for (int i = 0; i < 100000; i++) {
        char pattern[80], name[8];
        join_at_random(&random, pieces, SPX_COUNT(pieces), pattern);
        join_at_random(&random, letters, SPX_COUNT(letters), name);
        bool is_match = spx_name_matches(pattern, name);
        expect(is_match == (fnmatch(pattern, name, 0) == 0), "'%s' and '%s'", pattern, name);
        matches += is_match;
    }
    ck_assert_int_gt(matches, 1000);
    ck_assert(spx_name_matches("flag[*", "flag[1"));
}
