#include "core/ecology/pack_bins.h"

#include "core/base/simd.h"
#include "core/ecology/emit_instances.h"

enum { DETAILS = UINT8_MAX + 1 };

/* Scratch for packing one plot's bins. A batch's number is its kind's first plus its variant. */
typedef struct packer {
    const spx_land *land;
    uint32_t *first_batch; /* of each kind, and one more for the end */
    uint64_t *key_hashes;  /* of each kind */
    uint32_t *first_slot;  /* of each batch in the bin, or 0 */
    spx_batch *batches;
    uint16_t *batch_kinds;
    SPX_ARRAY(uint32_t) slots;  /* how many instances sort into each, and then where they go */
    SPX_ARRAY(uint32_t) places; /* each instance's slot, and then its turn within that */
    SPX_ARRAY(uint8_t) records; /* sorted here, in the cache, rather than in new memory */
    spx_instances sprouted, sorted, in_bin;
} packer;

static bool open_packer(packer *p, const spx_land *land, spx_arena *arena) {
    const spx_plan *plan = land->plan;
    *p = (packer){.land = land};
    p->first_batch = spx_arena_alloc(arena, plan->kind_count + 1, sizeof *p->first_batch);
    p->key_hashes = spx_arena_alloc(arena, plan->kind_count, sizeof *p->key_hashes);
    if (!p->first_batch || !p->key_hashes) {
        return false;
    }
    for (size_t i = 0; i < plan->kind_count; i++) {
        p->first_batch[i + 1] = p->first_batch[i] + (uint32_t)plan->kinds[i].species->variants;
        p->key_hashes[i] = spx_hash_text(0, plan->kinds[i].key);
    }
    size_t batches = p->first_batch[plan->kind_count];
    p->first_slot = spx_arena_alloc(arena, batches, sizeof *p->first_slot);
    p->batches = spx_arena_alloc(arena, batches, sizeof *p->batches);
    p->batch_kinds = spx_arena_alloc(arena, batches, sizeof *p->batch_kinds);
    return p->first_slot && p->batches && p->batch_kinds;
}

static void close_packer(packer *p) {
    spx_free(p->slots.items);
    spx_free(p->places.items);
    spx_free(p->records.items);
    spx_free(p->sprouted.items);
    spx_free(p->sorted.items);
    spx_free(p->in_bin.items);
}

/* Within a batch, grass sorts by detail, so that every prefix is evenly spread. */
static uint32_t slots_a_batch(spx_set set) {
    return set == SPX_SET_GRASS ? DETAILS : 1;
}

/* Counts the instances of each slot. Only the batches that are met get slots. */
static bool count_slots(packer *p, spx_set set, const spx_instance *instances, size_t count) {
    size_t batches = p->first_batch[p->land->plan->kind_count];
    uint32_t each = slots_a_batch(set), used = 1;
    p->places.count = p->slots.count = 0;
    if (!SPX_RESERVE(&p->places, 2 * count + 1) ||
        !SPX_RESERVE(&p->slots, 1 + each * SPX_MIN(batches, count))) {
        return false;
    }
    const uint32_t *first_batch = p->first_batch;
    uint32_t *restrict first_slot = p->first_slot, *restrict slots = p->slots.items;
    uint32_t *restrict places = p->places.items;
    memset(first_slot, 0, batches * sizeof *first_slot);
    for (size_t i = 0; i < count; i++) {
        uint32_t *first = &first_slot[first_batch[instances[i].kind] + instances[i].variant];
        if (!*first) {
            memset(slots + used, 0, each * sizeof *slots);
            *first = used;
            used += each;
        }
        places[i] = *first + (instances[i].detail & (each - 1));
    }
    for (size_t i = 0; i < count; i++) {
        places[count + i] = slots[places[i]]++;
    }
    return true;
}

/* Lists the batches, and turns each slot's count into the place of its first record. */
static uint32_t list_batches(packer *p, spx_set set) {
    const spx_plan *plan = p->land->plan;
    uint32_t batch_count = 0, next = 0;
    for (size_t kind = 0; kind < plan->kind_count; kind++) {
        for (uint32_t batch = p->first_batch[kind]; batch < p->first_batch[kind + 1]; batch++) {
            if (!p->first_slot[batch]) {
                continue;
            }
            uint32_t *slots = p->slots.items + p->first_slot[batch], first = next;
            for (uint32_t i = 0; i < slots_a_batch(set); i++) {
                next += slots[i];
                slots[i] = next - slots[i];
            }
            p->batch_kinds[batch_count] = (uint16_t)kind;
            p->batches[batch_count++] = (spx_batch){
                plan->kinds[kind].key, batch - p->first_batch[kind], first, next - first};
        }
    }
    return batch_count;
}

/* `within` masks a lattice coordinate down to the bin. */
static inline void store_record(uint8_t *restrict at, const spx_instance *restrict in,
                                uint32_t within) {
    spx_store_u32(at, ((uint32_t)in->x & within) | ((uint32_t)in->z & within) << 16);
    memcpy(at + 4, (const uint8_t *)in + offsetof(spx_instance, y_m), SPX_RECORD_BYTES - 4);
}

static void write_records(packer *p, const spx_instance *instances, size_t count,
                          uint8_t *restrict records) {
    const uint32_t within = (1u << p->land->bin_bits) - 1;
    const uint32_t *places = p->places.items, *slots = p->slots.items;
    for (size_t i = 0; i < count; i++) {
        size_t place = slots[places[i]] + places[count + i];
        store_record(records + place * SPX_RECORD_BYTES, &instances[i], within);
    }
}

/* Of an instance's place in the world and the rest of its record. It leaves out the variant, which
 * follows from the looks. */
static inline uint64_t digest_of(uint64_t key_hash, int32_t x, int32_t z, const uint8_t *record) {
    uint32_t y = spx_load_u32(record + 4), turn = spx_load_u32(record + 8);
    uint32_t low = spx_hash32_at(key_hash, (uint32_t)x, (uint32_t)z);
    uint32_t high = spx_hash32_mix((low + turn) ^ (uint32_t)z * SPX_HASH32_STEP);
    low = spx_hash32_mix(low ^ (spx_hash32_mix(high + y) + spx_load_u32(record + 12)));
    return (uint64_t)high << 32 | low;
}

uint64_t spx_instance_digest(const spx_plan *plan, const spx_instance *instance) {
    uint8_t record[SPX_RECORD_BYTES];
    store_record(record, instance, 0);
    return digest_of(spx_hash_text(0, plan->kinds[instance->kind].key), instance->x, instance->z,
                     record);
}

/* What a bin's batches add up to. Lengths are in lattice units. */
typedef struct totals {
    int32_t corner_x, corner_z;
    int32_t low[3], high[3];
    uint64_t digest;
} totals;

/* A plant bends without stretching, so it stays within its size of its root in any wind. */
SPX_KERNEL(add_batch,
           (totals *restrict t, const uint8_t *restrict records, size_t count, uint64_t key_hash,
            float size_m),
           (t, records, count, key_hash, size_m)) {
    const int32_t corner_x = t->corner_x, corner_z = t->corner_z;
    int32_t low_x = t->low[0], low_y = t->low[1], low_z = t->low[2];
    int32_t high_x = t->high[0], high_y = t->high[1], high_z = t->high[2];
    uint64_t digest = 0;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *record = records + i * SPX_RECORD_BYTES;
        uint32_t place = spx_load_u32(record);
        int32_t x = corner_x + (int32_t)(place & 0xffff), z = corner_z + (int32_t)(place >> 16);
        int32_t y = (int32_t)(spx_load_f32(record + 4) * SPX_LATTICE);
        float scale = (float)(int32_t)(spx_load_u32(record + 8) >> 16);
        int32_t size = (int32_t)(scale * size_m * ((float)SPX_LATTICE / SPX_SCALE_ONE));
        low_x = SPX_MIN(low_x, x - size);
        low_y = SPX_MIN(low_y, y - size);
        low_z = SPX_MIN(low_z, z - size);
        high_x = SPX_MAX(high_x, x + size);
        high_y = SPX_MAX(high_y, y + size);
        high_z = SPX_MAX(high_z, z + size);
        digest += digest_of(key_hash, x, z, record);
    }
    *t = (totals){
        corner_x, corner_z, {low_x, low_y, low_z}, {high_x, high_y, high_z}, t->digest + digest};
}

static totals add_up(const packer *p, const spx_bin_header *header, const uint8_t *records) {
    int32_t side = 1 << p->land->bin_bits;
    totals t = {header->x * side,
                header->z * side,
                {INT32_MAX, INT32_MAX, INT32_MAX},
                {INT32_MIN, INT32_MIN, INT32_MIN},
                0};
    for (uint32_t i = 0; i < header->batch_count; i++) {
        uint16_t kind = p->batch_kinds[i];
        add_batch(&t, records + (size_t)p->batches[i].first * SPX_RECORD_BYTES, p->batches[i].count,
                  p->key_hashes[kind], (float)p->land->plan->kinds[kind].size_m);
    }
    return t;
}

/* NULL when memory is short. */
static const spx_packed_bin *pack(packer *p, spx_bin_id id, const spx_instance *instances,
                                  size_t count) {
    size_t size_bytes = count * SPX_RECORD_BYTES;
    if (!count_slots(p, id.set, instances, count) || !SPX_RESERVE(&p->records, size_bytes + 1)) {
        return NULL;
    }
    spx_bin_header header = {id.x, id.z, spx_land_bin_size_m(p->land), id.set,
                             .count = (uint32_t)count};
    header.batch_count = list_batches(p, id.set);
    write_records(p, instances, count, p->records.items);
    totals t = add_up(p, &header, p->records.items);
    /* Out to the next 1/32 m, which a float holds exactly anywhere in the world. */
    for (int axis = 0; axis < 3 && count; axis++) {
        header.bounds[axis] = (float)((t.low[axis] >> (SPX_LATTICE_BITS - 5)) - 1) / 32;
        header.bounds[3 + axis] = (float)((t.high[axis] >> (SPX_LATTICE_BITS - 5)) + 2) / 32;
    }
    uint8_t *records;
    spx_bytes *bytes = spx_bin_new(&header, p->batches, &records);
    if (bytes) {
        memcpy(records, p->records.items, size_bytes);
    }
    return spx_packed_bin_new(p->land->plan, bytes, t.digest);
}

static inline size_t bin_of(const packer *p, spx_box bins, const spx_instance *in) {
    return spx_box_index(bins, in->x >> p->land->bin_bits, in->z >> p->land->bin_bits);
}

/* Sorts what sprouted by bin. `starts` is zeroed, with a place for each bin and two more. */
static bool sort_by_bin(packer *p, spx_box bins, uint32_t *restrict starts) {
    const spx_instance *instances = p->sprouted.items;
    size_t count = p->sprouted.count;
    if (!SPX_RESERVE(&p->sorted, count + 1)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        starts[bin_of(p, bins, &instances[i]) + 2]++;
    }
    for (size_t bin = 2; bin < spx_box_area(bins) + 2; bin++) {
        starts[bin] += starts[bin - 1];
    }
    spx_instance *restrict sorted = p->sorted.items;
    for (size_t i = 0; i < count; i++) {
        sorted[starts[bin_of(p, bins, &instances[i]) + 1]++] = instances[i];
    }
    return true;
}

/* Cards are laid a bin at a time, to stay in the processor's cache. */
static const spx_packed_bin *pack_with_cards(packer *p, spx_plot *plot, spx_bin_id id,
                                             const spx_instance *sprouted, size_t count) {
    spx_box box = spx_land_bins_box(p->land, spx_box_of_square(id.x, id.z, 0));
    p->in_bin.count = 0;
    if (!SPX_RESERVE(&p->in_bin, count + 1)) {
        return NULL;
    }
    memcpy(p->in_bin.items, sprouted, count * sizeof *sprouted);
    p->in_bin.count = count;
    if (!spx_box_is_empty(box) && spx_emit_cards(plot, box, &p->in_bin)) {
        return NULL;
    }
    return pack(p, id, p->in_bin.items, p->in_bin.count);
}

/* `plot` is NULL where nothing can grow. */
static spx_err pack_set(packer *p, spx_plot *plot, spx_box bins, spx_set set,
                        const spx_packed_bin **out, spx_problem *problem) {
    p->sprouted.count = 0;
    if (plot) {
        SPX_TRY(spx_emit_sprouts(plot, set, plot->box, &p->sprouted));
    }
    uint32_t *starts = spx_alloc(spx_box_area(bins) + 2, sizeof *starts);
    bool done = starts && sort_by_bin(p, bins, starts);
    for (int32_t z = bins.z0; z < bins.z1 && done; z++) {
        for (int32_t x = bins.x0; x < bins.x1 && done; x++) {
            const uint32_t *start = &starts[spx_box_index(bins, x, z)];
            const spx_instance *sprouted = p->sorted.items + start[0];
            spx_bin_id id = {x, z, set};
            const spx_packed_bin *packed =
                plot && set == SPX_SET_GRASS
                    ? pack_with_cards(p, plot, id, sprouted, start[1] - start[0])
                    : pack(p, id, sprouted, start[1] - start[0]);
            out[spx_packed_bin_index(bins, id)] = packed;
            done = packed != NULL;
        }
    }
    spx_free(starts);
    return done ? SPX_OK : spx_no_memory(problem);
}

static spx_err pack_sets(packer *p, spx_plot *plot, spx_box bins, spx_sets sets,
                         const spx_packed_bin **out, spx_problem *problem) {
    for (int set = 0; set < SPX_SET_COUNT; set++) {
        if (sets >> set & 1) {
            SPX_TRY(pack_set(p, plot, bins, (spx_set)set, out, problem));
        }
    }
    return SPX_OK;
}

spx_err spx_pack_bins(const spx_land *land, const spx_tile_store *store, spx_box bins,
                      spx_sets sets, const spx_work_budget *budget, const spx_packed_bin **out,
                      spx_problem *problem) {
    spx_arena arena = {0};
    packer p;
    spx_box box = spx_land_bins_box(land, bins);
    if (!open_packer(&p, land, &arena)) {
        spx_no_memory(problem);
    } else if (spx_box_is_empty(box)) {
        pack_sets(&p, NULL, bins, sets, out, problem);
    } else {
        spx_plot plot;
        spx_stratum last = sets & SPX_GRASS_BIT ? SPX_STRATUM_GRASS : SPX_STRATUM_DEBRIS;
        spx_err err = spx_plot_open(&plot, land, store, box, last, problem);
        plot.budget = budget;
        if (!err && !spx_plot_grow_all(&plot)) {
            pack_sets(&p, &plot, bins, sets, out, problem);
        }
        spx_plot_close(&plot);
    }
    close_packer(&p);
    spx_arena_free(&arena);
    return problem->code;
}
