#include "../harness.h"
#include "server/calls/content_coding.h"

TEST(the_heaviest_coding_is_chosen_and_then_the_best) {
    static const struct {
        const char *accepted;
        spx_coding coding;
        bool refuses_identity;
    } cases[] = {
        {"", SPX_IDENTITY, false},
        {"br, deflate, gzipped, zst", SPX_IDENTITY, false},
        {"gzip, deflate, br, zstd", SPX_ZSTD, false},
        {" ,, GZip ,", SPX_GZIP, false},
        {"gzip;q=0.001", SPX_GZIP, false},
        {"zstd;q=0.5,gzip", SPX_GZIP, false},
        {"zstd ; Q=0.9 , gzip ; q=0.8", SPX_ZSTD, false},
        {"zstd;q=0, gzip;q=0.000", SPX_IDENTITY, false},
        {"zstd;q=high, gzip;q=", SPX_IDENTITY, false},
        {"identity, gzip;q=0.5", SPX_IDENTITY, false},
        {"*", SPX_ZSTD, false},
        {"*, zstd;q=0", SPX_GZIP, false},
        {"gzip, identity;q=0", SPX_GZIP, true},
        {"gzip, *;q=0", SPX_GZIP, true},
        {"identity, *;q=0", SPX_IDENTITY, false},
    };
    for (size_t i = 0; i < SPX_COUNT(cases); i++) {
        spx_coding_choice choice = spx_coding_choose(cases[i].accepted);
        ck_assert_msg(choice.coding == cases[i].coding &&
                          choice.refuses_identity == cases[i].refuses_identity,
                      "'%s'", cases[i].accepted);
    }
}
END_TEST
