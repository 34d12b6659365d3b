#include "core/ecology/root_field.h"

enum { CELL = 1 << SPX_ROOT_FIELD_BITS, HALF_CELL = CELL / 2 };

static spx_box cells_read_from(spx_box box) {
    return spx_box_coarsen(spx_box_grow(box, HALF_CELL), SPX_ROOT_FIELD_BITS);
}

bool spx_root_field_open(spx_root_field *root_field, spx_box box, spx_arena *arena) {
    root_field->cells = cells_read_from(box);
    root_field->cells.x1 += SPX_LANES;
    root_field->ground =
        spx_arena_alloc(arena, spx_box_area(root_field->cells), sizeof *root_field->ground);
    return root_field->ground != NULL;
}

/* The cells under one plant's roots. Lengths are from the plant to the first cell's centre. */
typedef struct stamp {
    spx_root_cell *first;
    int32_t width, depth, stride;
    float dx, dz, per_radius2;
} stamp;

static void press(const stamp *s) {
    for (int32_t j = 0; j < s->depth; j++) {
        spx_root_cell *row = s->first + (ptrdiff_t)j * s->stride;
        float dz = s->dz + (float)(j * CELL);
        for (int32_t i = 0; i < s->width; i++) {
            float dx = s->dx + (float)(i * CELL);
            spx_root_field_add(&row[i], (dx * dx + dz * dz) * s->per_radius2);
        }
    }
}

#ifdef SPX_HAS_AVX2_CODE
#include <immintrin.h>

static SPX_AVX2 __m256i whole_part(__m256 share) {
    return _mm256_cvttps_epi32(
        _mm256_min_ps(_mm256_max_ps(share * SPX_ROOT_FIELD_FULL, _mm256_setzero_ps()),
                      _mm256_set1_ps(SPX_ROOT_FIELD_FULL)));
}

static SPX_AVX2 void press_avx2(const stamp *restrict s) {
    const __m256 lanes = {0, 1, 2, 3, 4, 5, 6, 7};
    for (int32_t i = 0; i < s->width; i += SPX_LANES) {
        __m256 columns = lanes + (float)i, dx = s->dx + columns * CELL;
        __m256i wanted = _mm256_castps_si256(
            _mm256_cmp_ps(columns, _mm256_set1_ps((float)s->width), _CMP_LT_OQ));
        for (int32_t j = 0; j < s->depth; j++) {
            float dz = s->dz + (float)(j * CELL);
            __m256 share2 = (dx * dx + dz * dz) * s->per_radius2;
            __m256i soil = whole_part(SPX_SOIL_HEIGHT - share2 * SPX_SOIL_FALL);
            __m256i both = (whole_part(1 - share2) | _mm256_slli_epi32(soil, 8)) & wanted;
            __m128i cells =
                _mm_packus_epi32(_mm256_castsi256_si128(both), _mm256_extracti128_si256(both, 1));
            void *row = s->first + (ptrdiff_t)j * s->stride + i;
            _mm_storeu_si128(row, _mm_adds_epu8(_mm_loadu_si128(row), cells));
        }
    }
}
#else
#define press_avx2 press
#endif

void spx_root_field_root(spx_root_field *root_field, int32_t x, int32_t z, int32_t radius,
                         spx_box needed) {
    if (radius == 0) {
        return;
    }
    /* The cells whose centres may lie within the radius. */
    spx_box cells = {x - radius + HALF_CELL, z - radius + HALF_CELL, x + radius + HALF_CELL,
                     z + radius + HALF_CELL};
    cells = (spx_box){cells.x0 >> SPX_ROOT_FIELD_BITS, cells.z0 >> SPX_ROOT_FIELD_BITS,
                      cells.x1 >> SPX_ROOT_FIELD_BITS, cells.z1 >> SPX_ROOT_FIELD_BITS};
    cells = spx_box_clip(cells, cells_read_from(needed));
    if (spx_box_is_empty(cells)) {
        return;
    }
    stamp s = {
        .first = &root_field->ground[spx_box_index(root_field->cells, cells.x0, cells.z0)],
        .width = cells.x1 - cells.x0,
        .depth = cells.z1 - cells.z0,
        .stride = root_field->cells.x1 - root_field->cells.x0,
        .dx = (float)(cells.x0 * CELL + HALF_CELL - x),
        .dz = (float)(cells.z0 * CELL + HALF_CELL - z),
        .per_radius2 = 1 / ((float)radius * (float)radius),
    };
    SPX_CHOOSE(press_avx2, press)(&s);
}
