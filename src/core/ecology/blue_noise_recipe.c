/* The table that core/ecology/blue_noise.h declares, by Mitchell's best-candidate method:
 * each point is the one, of many random candidates, furthest from all before it. In integers alone,
 * so every build has the same table. Changing anything here moves all grass. */
#include "core/base/hash.h"
#include "core/ecology/blue_noise.h"

enum {
    SIDE = 1 << SPX_BLUE_BITS,
    CANDIDATES = 24,
    BUCKET_BITS = 8,
    BUCKETS_ACROSS = SIDE >> BUCKET_BITS,
};

static struct {
    int32_t x, z;
    int32_t next; /* in its bucket: 1 + an index, or 0 */
} points[SPX_BLUE_POINTS];
static int32_t buckets[BUCKETS_ACROSS][BUCKETS_ACROSS];

static int64_t wrapped_square(int32_t difference) {
    int64_t shortest = ((difference + SIDE / 2) & (SIDE - 1)) - SIDE / 2;
    return shortest * shortest;
}

static int64_t nearest_in_ring(int32_t x, int32_t z, int32_t ring, int64_t nearest) {
    for (int32_t j = -ring; j <= ring; j++) {
        for (int32_t i = -ring; i <= ring; i += j == -ring || j == ring ? 1 : 2 * ring) {
            int32_t link = buckets[((z >> BUCKET_BITS) + j) & (BUCKETS_ACROSS - 1)]
                                  [((x >> BUCKET_BITS) + i) & (BUCKETS_ACROSS - 1)];
            for (; link; link = points[link - 1].next) {
                int64_t distance2 =
                    wrapped_square(points[link - 1].x - x) + wrapped_square(points[link - 1].z - z);
                nearest = distance2 < nearest ? distance2 : nearest;
            }
        }
    }
    return nearest;
}

/* Squared. */
static int64_t nearest_distance(int32_t x, int32_t z) {
    int64_t nearest = INT64_MAX;
    for (int32_t ring = 0; ring <= BUCKETS_ACROSS / 2; ring++) {
        nearest = nearest_in_ring(x, z, ring, nearest);
        int64_t searched = (int64_t)ring << BUCKET_BITS;
        if (nearest <= searched * searched) {
            break;
        }
    }
    return nearest;
}

static void place_points(void) {
    uint64_t state = 0;
    for (int32_t n = 0; n < SPX_BLUE_POINTS; n++) {
        int64_t best = -1;
        for (int candidate = 0; candidate < CANDIDATES; candidate++) {
            uint64_t bits = spx_hash_mix(state += SPX_HASH_STEP);
            int32_t x = (int32_t)(bits % SIDE), z = (int32_t)(bits / SIDE % SIDE);
            int64_t distance2 = nearest_distance(x, z);
            if (distance2 > best) {
                best = distance2;
                points[n].x = x;
                points[n].z = z;
            }
        }
        int32_t *bucket = &buckets[points[n].z >> BUCKET_BITS][points[n].x >> BUCKET_BITS];
        points[n].next = *bucket;
        *bucket = n + 1;
    }
}

static int32_t part_of(int32_t n) {
    return (points[n].z >> SPX_BLUE_PART_BITS) * SPX_BLUE_PARTS_ACROSS +
           (points[n].x >> SPX_BLUE_PART_BITS);
}

void spx_blue_noise_compute(spx_blue_noise_table *out) {
    place_points();
    const int32_t within = (1 << SPX_BLUE_PART_BITS) - 1;
    uint16_t count = 0;
    for (int32_t part = 0; part < SPX_BLUE_PARTS; part++) {
        for (int32_t n = 0; n < SPX_BLUE_POINTS; n++) {
            if (part_of(n) == part) {
                out->places[count] = (points[n].x & within) | (points[n].z & within) << 16;
                out->orders[count++] = (float)n;
            }
        }
        out->starts[part + 1] = count;
    }
}
