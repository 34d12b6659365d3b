#include "core/queries/instance_tree.h"

#include "core/base/simd.h"

#ifdef SPX_HAS_AVX2_CODE
#include <immintrin.h>
#endif

enum { WIDTH_BITS = 4, WIDTH = 1 << WIDTH_BITS };

/* More than single precision loses over the longest ray. */
#define SLACK_M 0.004

/* The children of node i are the nodes of the level below, or the instances, from i * WIDTH. */
typedef struct spx_tree_node {
    uint8_t sides[6][WIDTH]; /* least x, y and z, and then greatest */
    uint16_t used;           /* a bit for each child */
} node;

/* Making one. */

/* A total order, since no two instances of one kind share a place. */
static int compare_along(const void *one, const void *other, int axis) {
    const spx_bounded_instance *a = one, *b = other;
    double middles[2][3];
    spx_xyz_to_doubles(spx_xyz_step(a->bounds.low, a->bounds.high, 1), middles[0]);
    spx_xyz_to_doubles(spx_xyz_step(b->bounds.low, b->bounds.high, 1), middles[1]);
    int order = SPX_COMPARE(middles[0][axis], middles[1][axis]);
    order = order ? order : SPX_COMPARE(a->instance.x, b->instance.x);
    order = order ? order : SPX_COMPARE(a->instance.z, b->instance.z);
    return order ? order : SPX_COMPARE(a->instance.kind, b->instance.kind);
}

static int compare_x(const void *one, const void *other) {
    return compare_along(one, other, 0);
}

static int compare_y(const void *one, const void *other) {
    return compare_along(one, other, 1);
}

static int compare_z(const void *one, const void *other) {
    return compare_along(one, other, 2);
}

static spx_aabb bounds_of_all(const spx_bounded_instance *items, size_t count) {
    spx_aabb all = items[0].bounds;
    for (size_t i = 1; i < count; i++) {
        all = spx_aabb_join(all, items[i].bounds);
    }
    return all;
}

/* Halves them along their longest side, between whole subtrees, until each part fits a leaf. */
static void arrange(spx_bounded_instance *items, size_t count) {
    spx_aabb all = bounds_of_all(items, count);
    spx_xyz size = spx_xyz_minus(all.high, all.low);
    spx_sort(items, count, sizeof *items,
             size.y > SPX_MAX(size.x, size.z) ? compare_y
             : size.x >= size.z               ? compare_x
                                              : compare_z);
    if (count > WIDTH) {
        size_t subtree = WIDTH;
        while (subtree * WIDTH < count) {
            subtree *= WIDTH;
        }
        size_t first = (count + subtree - 1) / subtree / 2 * subtree;
        arrange(items, first);
        arrange(items + first, count - first);
    }
}

static inline spx_xyz in_steps(const spx_instance_tree *tree, spx_xyz at) {
    spx_xyz from = spx_xyz_minus(at, tree->origin), per = tree->steps_per_m;
    return (spx_xyz){from.x * per.x, from.y * per.y, from.z * per.z};
}

static void round_outward(const spx_instance_tree *tree, spx_aabb b, uint8_t out[static 6]) {
    const spx_xyz slack = {SLACK_M, SLACK_M, SLACK_M};
    double sides[6];
    spx_xyz_to_doubles(in_steps(tree, spx_xyz_minus(b.low, slack)), sides);
    spx_xyz_to_doubles(in_steps(tree, spx_xyz_step(b.high, slack, 1)), sides + 3);
    for (int i = 0; i < 6; i++) {
        double steps = spx_clamp(sides[i], 0, UINT8_MAX);
        out[i] = (uint8_t)(i < 3 ? spx_floor(steps) : spx_ceil(steps));
    }
}

static void fill_nodes(spx_instance_tree *tree, const spx_bounded_instance *items) {
    for (uint32_t level = 0; level < tree->level_count; level++) {
        size_t each = (size_t)1 << (WIDTH_BITS * level);
        for (size_t first = 0, child = 0; first < tree->count; first += each, child++) {
            node *n = &tree->nodes[tree->level_starts[level] + child / WIDTH];
            uint8_t sides[6];
            round_outward(tree, bounds_of_all(items + first, SPX_MIN(each, tree->count - first)),
                          sides);
            for (int i = 0; i < 6; i++) {
                n->sides[i][child % WIDTH] = sides[i];
            }
            n->used |= (uint16_t)(1u << child % WIDTH);
        }
    }
}

bool spx_instance_tree_make(spx_bounded_instance *items, size_t count, spx_rect rect,
                            spx_instance_tree *out) {
    *out = (spx_instance_tree){.count = (uint32_t)count};
    if (count == 0) {
        return true;
    }
    arrange(items, count);
    spx_aabb all = bounds_of_all(items, count);
    rect = spx_rect_grow(rect, SLACK_M);
    out->origin = (spx_xyz){rect.x0, all.low.y - SLACK_M, rect.z0};
    spx_xyz end = {rect.x1, all.high.y + SLACK_M, rect.z1};
    out->step_m = spx_xyz_times(spx_xyz_minus(end, out->origin), 1.0 / UINT8_MAX);
    out->steps_per_m = (spx_xyz){1 / out->step_m.x, 1 / out->step_m.y, 1 / out->step_m.z};

    size_t node_count = 0;
    for (size_t below = count; below > 1 || node_count == 0; node_count += below) {
        below = (below + WIDTH - 1) / WIDTH;
        out->level_starts[out->level_count++] = (uint32_t)node_count;
    }
    out->instances = spx_alloc(count, sizeof *out->instances);
    out->nodes = spx_alloc(node_count, sizeof *out->nodes);
    if (!out->instances || !out->nodes) {
        return false;
    }
    out->size_bytes = count * sizeof *out->instances + node_count * sizeof *out->nodes;
    for (size_t i = 0; i < count; i++) {
        out->instances[i] = items[i].instance;
    }
    fill_nodes(out, items);
    return true;
}

void spx_instance_tree_free(spx_instance_tree *tree) {
    spx_free(tree->instances);
    spx_free(tree->nodes);
}

/* Searching. Each test gives a bit for each child that passes. */

typedef unsigned (*node_test)(const node *n, const void *what);

/* A search mostly waits for memory, so it asks early for what it may need next. */
static inline void prefetch(const void *start, size_t size_bytes) {
    enum { LINE_BYTES = 64 };
    for (size_t at = 0; at < size_bytes; at += LINE_BYTES) {
        SPX_PREFETCH((const char *)start + at);
    }
}

static SPX_ALWAYS_INLINE void walk(const spx_instance_tree *tree, node_test test, const void *what,
                                   spx_instance_visitor visit, void *user) {
    unsigned left[SPX_TREE_MAX_LEVELS];
    uint32_t top = tree->level_count - 1, level = top, index = 0;
    const node *n = &tree->nodes[tree->level_starts[top]];
    prefetch(tree->nodes, SPX_MIN(tree->level_starts[top], 4) * sizeof *n);
    for (unsigned children = test(n, what) & n->used;;) {
        while (!children) {
            if (level == top) {
                return;
            }
            children = left[++level];
            index /= WIDTH;
        }
        uint32_t child = index * WIDTH + (uint32_t)spx_lowest_bit(children);
        children &= children - 1;
        if (level == 0) {
            visit(user, &tree->instances[child]);
        } else {
            left[level--] = children;
            index = child;
            if (level == 0) {
                size_t first = (size_t)index * WIDTH;
                prefetch(&tree->instances[first],
                         SPX_MIN(tree->count - first, WIDTH) * sizeof *tree->instances);
            }
            n = &tree->nodes[tree->level_starts[level] + index];
            children = test(n, what) & n->used;
        }
    }
}

/* A span of a ray, from where it starts, in the steps of a tree. */
typedef struct segment {
    float from[3], m_per_step[3], length_m;
    int near[3], far[3]; /* the side of a box that it meets first, and last */
} segment;

static inline unsigned test_segment(const node *n, const void *what) {
    const segment *s = what;
    float from_m[WIDTH], to_m[WIDTH];
    for (int i = 0; i < WIDTH; i++) {
        from_m[i] = 0;
        to_m[i] = s->length_m;
    }
    for (int axis = 0; axis < 3; axis++) {
        const uint8_t *near = n->sides[s->near[axis]], *far = n->sides[s->far[axis]];
        for (int i = 0; i < WIDTH; i++) {
            float near_m = ((float)near[i] - s->from[axis]) * s->m_per_step[axis];
            float far_m = ((float)far[i] - s->from[axis]) * s->m_per_step[axis];
            from_m[i] = SPX_MAX(from_m[i], near_m);
            to_m[i] = SPX_MIN(to_m[i], far_m);
        }
    }
    unsigned passed = 0;
    for (int i = 0; i < WIDTH; i++) {
        passed |= (unsigned)(from_m[i] <= to_m[i]) << i;
    }
    return passed;
}

#ifdef SPX_HAS_AVX2_CODE
static inline SPX_AVX2 __m256 metres_to(const uint8_t *sides, const segment *s, int axis) {
    __m256 at = _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)sides)));
    return _mm256_mul_ps(_mm256_sub_ps(at, _mm256_set1_ps(s->from[axis])),
                         _mm256_set1_ps(s->m_per_step[axis]));
}

static inline SPX_AVX2 unsigned test_segment_avx2(const node *n, const void *what) {
    const segment *s = what;
    unsigned passed = 0;
    for (int i = 0; i < WIDTH; i += SPX_LANES) {
        __m256 from_m = _mm256_setzero_ps(), to_m = _mm256_set1_ps(s->length_m);
        for (int axis = 0; axis < 3; axis++) {
            from_m = _mm256_max_ps(from_m, metres_to(n->sides[s->near[axis]] + i, s, axis));
            to_m = _mm256_min_ps(to_m, metres_to(n->sides[s->far[axis]] + i, s, axis));
        }
        passed |= (unsigned)_mm256_movemask_ps(_mm256_cmp_ps(from_m, to_m, _CMP_LE_OQ)) << i;
    }
    return passed;
}

static SPX_AVX2 void cast_avx2(const spx_instance_tree *tree, const segment *s,
                               spx_instance_visitor visit, void *user) {
    walk(tree, test_segment_avx2, s, visit, user);
}
#endif

void spx_instance_tree_cast(const spx_instance_tree *tree, const spx_ray *ray, spx_xyz per_way,
                            spx_ray_span span, spx_instance_visitor visit, void *user) {
    if (tree->count == 0) {
        return;
    }
    spx_xyz from = in_steps(tree, spx_ray_at(ray, span.from_m)), step = tree->step_m;
    int x = per_way.x < 0 ? 3 : 0, y = per_way.y < 0 ? 3 : 0, z = per_way.z < 0 ? 3 : 0;
    segment s = {
        {(float)from.x, (float)from.y, (float)from.z},
        {(float)(per_way.x * step.x), (float)(per_way.y * step.y), (float)(per_way.z * step.z)},
        (float)(span.to_m - span.from_m),
        {x, 1 + y, 2 + z},
        {3 - x, 4 - y, 5 - z}};
#ifdef SPX_HAS_AVX2_CODE
    if (spx_uses_avx2) {
        cast_avx2(tree, &s, visit, user);
        return;
    }
#endif
    walk(tree, test_segment, &s, visit, user);
}

static inline unsigned test_box(const node *n, const void *what) {
    const uint8_t *sides = what;
    unsigned passed = 0;
    for (int i = 0; i < WIDTH; i++) {
        unsigned touches = 1;
        for (int axis = 0; axis < 3; axis++) {
            touches &= n->sides[axis][i] <= sides[3 + axis] && n->sides[3 + axis][i] >= sides[axis];
        }
        passed |= touches << i;
    }
    return passed;
}

void spx_instance_tree_search(const spx_instance_tree *tree, spx_aabb within,
                              spx_instance_visitor visit, void *user) {
    if (tree->count) {
        uint8_t sides[6];
        round_outward(tree, within, sides);
        walk(tree, test_box, sides, visit, user);
    }
}
