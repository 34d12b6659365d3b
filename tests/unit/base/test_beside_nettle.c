/* Our base64 and SHA-256 agree with Nettle's. */
#include <nettle/base64.h>
#include <nettle/sha2.h>
#include <string.h>

#include "../harness.h"
#include "core/base/base64.h"
#include "core/base/sha256.h"

enum { MOST_BYTES = 300 };

static void fill(test_random *random, uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        bytes[i] = (uint8_t)random_bits(random);
    }
}

TEST(sha256_of_any_size_in_any_two_pieces) {
    test_random random = {1};
    for (size_t size = 0; size <= MOST_BYTES; size++) {
        uint8_t bytes[MOST_BYTES], digest[SHA256_DIGEST_SIZE];
        fill(&random, bytes, size);
        struct sha256_ctx theirs;
        sha256_init(&theirs);
        sha256_update(&theirs, size, bytes);
        sha256_digest(&theirs, sizeof digest, digest);

        size_t cut = (size_t)random_below(&random, (int)size + 1);
        spx_sha256 ours = spx_sha256_start();
        spx_sha256_add(&ours, bytes, cut);
        spx_sha256_add(&ours, bytes + cut, size - cut);
        spx_sha256_finish(&ours);
        for (size_t i = 0; i < sizeof digest; i++) {
            expect(digest[i] == (uint8_t)(ours.words[i / 4] >> (24 - i % 4 * 8)), "%zu", size);
        }
    }
}
END_TEST

TEST(base64_of_any_size_and_back) {
    test_random random = {2};
    for (size_t size = 0; size <= MOST_BYTES; size++) {
        uint8_t bytes[MOST_BYTES], back[MOST_BYTES];
        char ours[SPX_BASE64_LETTERS(MOST_BYTES)], theirs[sizeof ours];
        size_t length = SPX_BASE64_LETTERS(size), back_size;
        fill(&random, bytes, size);
        spx_base64_encode(bytes, size, ours);
        base64_encode_raw(theirs, size, bytes);
        expect(memcmp(ours, theirs, length) == 0, "%zu", size);
        expect(spx_base64_decode(ours, length, back, &back_size), "%zu", size);
        expect(back_size == size && memcmp(back, bytes, size) == 0, "%zu", size);
    }
}
END_TEST

TEST(base64_refuses_the_same_texts) {
    static const char letters[] = "AQg/w===AQg/w \n-\xe9";
    test_random random = {3};
    int taken = 0;
    for (int round = 0; round < 100000; round++) {
        char text[10] = "";
        size_t length = (size_t)random_below(&random, sizeof text);
        for (size_t i = 0; i < length; i++) {
            text[i] = letters[random_below(&random, sizeof letters - 1)];
        }
        uint8_t ours[sizeof text], theirs[sizeof text];
        size_t our_size, their_size = sizeof theirs;
        struct base64_decode_ctx base64;
        base64_decode_init(&base64);
        bool is_sound = base64_decode_update(&base64, &their_size, theirs, length, text) &&
                        base64_decode_final(&base64);
        /* Nettle also takes a lone A with three signs of padding. */
        const char *first = strchr(text, '='), *second = first ? strchr(first + 1, '=') : NULL;
        is_sound &= !second || !strchr(second + 1, '=');
        bool is_taken = spx_base64_decode(text, length, ours, &our_size);
        expect(is_taken == is_sound, "%s", text);
        expect(!is_taken || (our_size == their_size && !memcmp(ours, theirs, our_size)), "%s",
               text);
        taken += is_taken && first;
    }
    ck_assert_int_gt(taken, 100);
}
END_TEST
