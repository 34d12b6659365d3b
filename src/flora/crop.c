#include "flora/crop.h"

#include <float.h>

#include "flora/harvest.h"

enum { DETAILS = UINT8_MAX + 1 };

static void destroy(void *self) {
    spx_release(((spx_crop *)self)->bytes);
}

/* Takes over `bytes`, which may be NULL for want of memory. */
static spx_crop *wrap(const spx_bytes *bytes) {
    spx_crop *crop = bytes ? spx_shared_new(sizeof *crop, destroy) : NULL;
    if (!crop) {
        spx_release(bytes);
        return NULL;
    }
    spx_problem problem = {0};
    spx_bin_open(bytes->data, bytes->size, &crop->bin, &problem);
    crop->bytes = bytes;
    crop->hash = spx_hash_bytes(bytes->data, bytes->size);
    return crop;
}

/* The least scale at which a level keeps a plant of this kind. */
static uint32_t least_scale(const spx_species *species, uint32_t lod) {
    if (lod == 0 || species->solid) {
        return 0;
    }
    double size_m = SPX_MAX(species->height_m, 2 * species->crown_m);
    double scale = spx_lod_least_size_m(lod) * SPX_SCALE_ONE / SPX_MAX(size_m, 1e-6);
    return (uint32_t)spx_ceil(SPX_MIN(scale, UINT16_MAX + 1.0));
}

/* How many of a batch's records a level keeps. With `out`, it copies them there. */
static uint32_t keep_records(const spx_species *species, const uint8_t *records, uint32_t count,
                             uint32_t lod, uint8_t *out) {
    uint32_t least = species->stratum == SPX_GRASS ? 0 : least_scale(species, lod);
    if (least == 0) {
        uint32_t kept = species->stratum == SPX_GRASS ? spx_lod_grass_count(count, lod) : count;
        if (out) {
            memcpy(out, records, (size_t)kept * SPX_RECORD_BYTES);
        }
        return kept;
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count && least <= UINT16_MAX; i++, records += SPX_RECORD_BYTES) {
        bool keeps = spx_record_load(records).scale >= least;
        if (keeps && out) {
            memcpy(out + (size_t)kept * SPX_RECORD_BYTES, records, SPX_RECORD_BYTES);
        }
        kept += keeps;
    }
    return kept;
}

/* Scratch for packing one plot's bins. A batch's number is its kind's first plus its variant. */
typedef struct packer {
    const spx_land *land;
    uint32_t *first_batch; /* of each kind, and one more for the end */
    uint32_t *cursors;     /* of each batch */
    uint64_t *key_hashes;  /* of each kind */
    spx_batch *batches;
    spx_instances instances, sorted;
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
    p->cursors = spx_arena_alloc(arena, p->first_batch[plan->kind_count], sizeof *p->cursors);
    p->batches = spx_arena_alloc(arena, p->first_batch[plan->kind_count], sizeof *p->batches);
    return p->cursors && p->batches;
}

/* A plant bends without stretching, so it stays within its size of its root in any wind. */
static void find_bounds(const spx_plan *plan, const spx_instance *instances, size_t count,
                        float bounds[static 6]) {
    double low[3] = {DBL_MAX, DBL_MAX, DBL_MAX}, high[3] = {-DBL_MAX, -DBL_MAX, -DBL_MAX};
    for (size_t i = 0; i < count; i++) {
        const spx_instance *instance = &instances[i];
        double size_m =
            plan->kinds[instance->kind].size_m * instance->scale * (1.0 / SPX_SCALE_ONE);
        spx_point at = spx_lattice_point(instance->x, instance->z);
        const double root[3] = {at.x, instance->y_m, at.z};
        for (int axis = 0; axis < 3; axis++) {
            low[axis] = SPX_MIN(low[axis], root[axis] - size_m);
            high[axis] = SPX_MAX(high[axis], root[axis] + size_m);
        }
    }
    /* Out to the next 1/32 m, which a float holds exactly anywhere in the world. */
    for (int axis = 0; axis < 3 && count; axis++) {
        bounds[axis] = (float)(floor(low[axis] * 32 - 1) / 32);
        bounds[3 + axis] = (float)(floor(high[axis] * 32 + 2) / 32);
    }
}

/* Lists the batches, and leaves each cursor at its batch's first record. */
static uint32_t list_batches(packer *p, const spx_instance *instances, size_t count) {
    const spx_plan *plan = p->land->plan;
    memset(p->cursors, 0, p->first_batch[plan->kind_count] * sizeof *p->cursors);
    for (size_t i = 0; i < count; i++) {
        p->cursors[p->first_batch[instances[i].kind] + instances[i].variant]++;
    }
    uint32_t batch_count = 0, first = 0;
    for (size_t kind = 0; kind < plan->kind_count; kind++) {
        for (uint32_t batch = p->first_batch[kind]; batch < p->first_batch[kind + 1]; batch++) {
            uint32_t size = p->cursors[batch];
            if (size) {
                p->batches[batch_count++] =
                    (spx_batch){plan->kinds[kind].key, batch - p->first_batch[kind], first, size};
            }
            p->cursors[batch] = first;
            first += size;
        }
    }
    return batch_count;
}

/* Leaves out the variant, which follows from the looks. */
static uint64_t instance_digest(uint64_t key_hash, const spx_instance *instance,
                                const uint8_t *record) {
    uint64_t place = spx_hash_at(key_hash, instance->x, instance->z);
    return spx_hash_with(spx_hash_with(place, spx_load_u32(record + 4)), spx_load_u64(record + 8));
}

static spx_record record_of(const spx_instance *in, int32_t within) {
    return (spx_record){(uint16_t)(in->x & within),
                        (uint16_t)(in->z & within),
                        in->y_m,
                        in->yaw,
                        in->scale,
                        in->up_x,
                        in->up_z,
                        in->vigour,
                        in->phase};
}

uint64_t spx_instance_digest(const spx_plan *plan, const spx_instance *instance) {
    uint8_t record[SPX_RECORD_BYTES];
    spx_record_store(record, record_of(instance, 0));
    return instance_digest(spx_hash_text(0, plan->kinds[instance->kind].key), instance, record);
}

static const spx_species *species_of(const spx_plan *plan, spx_batch batch) {
    return plan->kinds[spx_plan_kind(plan, batch.key)].species;
}

static const uint8_t *records_of(const spx_crop *crop, spx_batch batch) {
    return crop->bin.records + (size_t)batch.first * SPX_RECORD_BYTES;
}

static const spx_crop *pack(packer *p, spx_bin_id id, const spx_instance *instances, size_t count) {
    const spx_plan *plan = p->land->plan;
    spx_bin_header header = {id.x, id.z, spx_land_bin_size_m(p->land), id.set,
                             .count = (uint32_t)count};
    header.batch_count = list_batches(p, instances, count);
    find_bounds(plan, instances, count, header.bounds);
    uint8_t *records;
    spx_bytes *bytes = spx_bin_new(&header, p->batches, &records);
    uint64_t digest = 0;
    int32_t within = (1 << p->land->bin_bits) - 1;
    for (size_t i = 0; i < count && bytes; i++) {
        const spx_instance *in = &instances[i];
        uint8_t *record = records + (size_t)p->cursors[p->first_batch[in->kind] + in->variant]++ *
                                        SPX_RECORD_BYTES;
        spx_record_store(record, record_of(in, within));
        digest += instance_digest(p->key_hashes[in->kind], in, record);
    }
    spx_crop *crop = wrap(bytes);
    for (uint32_t i = 0; i < header.batch_count && crop; i++) {
        spx_batch batch = p->batches[i];
        const spx_species *species = species_of(plan, batch);
        for (uint32_t lod = 0, kept = 1; lod <= SPX_MAX_LOD && kept; lod++) {
            kept = keep_records(species, records_of(crop, batch), batch.count, lod, NULL);
            crop->counts[lod] += kept;
        }
    }
    if (crop) {
        crop->digest = digest;
    }
    return crop;
}

/* Where an instance sorts: by bin, and for grass by detail within it, so that every prefix of a
 * batch is evenly spread. */
static inline size_t sort_slot(const packer *p, spx_box bins, spx_set set, const spx_instance *in) {
    size_t bin = spx_box_index(bins, in->x >> p->land->bin_bits, in->z >> p->land->bin_bits);
    return set == SPX_SET_GRASS ? bin * DETAILS + in->detail : bin;
}

static bool pack_all(packer *p, spx_box bins, spx_set set, const spx_crop **out) {
    size_t slots_a_bin = set == SPX_SET_GRASS ? DETAILS : 1,
           slots = spx_box_area(bins) * slots_a_bin;
    size_t count = p->instances.count;
    uint32_t *starts = spx_alloc(slots + 2, sizeof *starts);
    bool done = starts && SPX_RESERVE(&p->sorted, count + 1);
    for (size_t i = 0; i < count && done; i++) {
        starts[sort_slot(p, bins, set, &p->instances.items[i]) + 2]++;
    }
    for (size_t slot = 2; slot < slots + 2 && done; slot++) {
        starts[slot] += starts[slot - 1];
    }
    for (size_t i = 0; i < count && done; i++) {
        const spx_instance *instance = &p->instances.items[i];
        p->sorted.items[starts[sort_slot(p, bins, set, instance) + 1]++] = *instance;
    }
    for (int32_t z = bins.z0; z < bins.z1 && done; z++) {
        for (int32_t x = bins.x0; x < bins.x1 && done; x++) {
            const uint32_t *first = &starts[spx_box_index(bins, x, z) * slots_a_bin];
            spx_bin_id id = {x, z, set};
            const spx_crop **crop = &out[spx_crop_index(bins, id)];
            *crop = pack(p, id, p->sorted.items + *first, first[slots_a_bin] - *first);
            done = *crop != NULL;
        }
    }
    spx_free(starts);
    return done;
}

/* `plot` is NULL where nothing can grow. */
static spx_err reap(packer *p, spx_plot *plot, spx_box bins, spx_set set, const spx_crop **out,
                    spx_problem *problem) {
    p->instances.count = 0;
    spx_box box = spx_land_bins_box(p->land, bins);
    if (plot && !spx_box_is_empty(box)) {
        SPX_TRY(spx_harvest(plot, set, box, &p->instances));
    }
    return pack_all(p, bins, set, out) ? SPX_OK : spx_no_memory(problem);
}

static spx_err reap_sets(packer *p, spx_plot *plot, spx_box bins, spx_sets sets,
                         const spx_crop **out, spx_problem *problem) {
    if (sets & SPX_PLANTS_BIT) {
        SPX_TRY(reap(p, plot, bins, SPX_SET_PLANTS, out, problem));
    }
    /* Grass goes a row of bins at a time, to stay in the processor's cache. */
    for (int32_t z = bins.z0; z < bins.z1 && (sets & SPX_GRASS_BIT); z++) {
        const spx_crop **row = out + spx_crop_index(bins, (spx_bin_id){bins.x0, z, 0});
        SPX_TRY(reap(p, plot, (spx_box){bins.x0, z, bins.x1, z + 1}, SPX_SET_GRASS, row, problem));
    }
    return SPX_OK;
}

spx_err spx_crops_grow(const spx_land *land, const spx_tile_store *store, spx_box bins,
                       spx_sets sets, const spx_crop **out, spx_problem *problem) {
    spx_arena arena = {0};
    packer p;
    spx_box box = spx_land_bins_box(land, bins);
    if (!open_packer(&p, land, &arena)) {
        spx_no_memory(problem);
    } else if (spx_box_is_empty(box)) {
        reap_sets(&p, NULL, bins, sets, out, problem);
    } else {
        spx_plot plot;
        spx_stratum last = sets & SPX_GRASS_BIT ? SPX_GRASS : SPX_DEBRIS;
        if (!spx_plot_open(&plot, land, store, box, last, problem) && !spx_plot_grow_all(&plot)) {
            reap_sets(&p, &plot, bins, sets, out, problem);
        }
        spx_plot_close(&plot);
    }
    spx_free(p.instances.items);
    spx_free(p.sorted.items);
    spx_arena_free(&arena);
    return problem->code;
}

static spx_bytes *reduce(const spx_plan *plan, const spx_crop *whole, uint32_t lod) {
    spx_bin_header header = whole->bin.header;
    spx_batch *batches = spx_alloc(header.batch_count, sizeof *batches);
    if (!batches) {
        return NULL;
    }
    header.lod = lod;
    header.count = whole->counts[lod];
    header.batch_count = 0;
    for (uint32_t i = 0; i < whole->bin.header.batch_count; i++) {
        spx_batch batch = spx_bin_batch(&whole->bin, i);
        batch.count =
            keep_records(species_of(plan, batch), records_of(whole, batch), batch.count, lod, NULL);
        if (batch.count) {
            batches[header.batch_count++] = batch;
        }
    }
    uint8_t *records;
    spx_bytes *bytes = spx_bin_new(&header, batches, &records);
    for (uint32_t i = 0; i < whole->bin.header.batch_count && bytes; i++) {
        spx_batch batch = spx_bin_batch(&whole->bin, i);
        records += (size_t)SPX_RECORD_BYTES * keep_records(species_of(plan, batch),
                                                           records_of(whole, batch), batch.count,
                                                           lod, records);
    }
    spx_free(batches);
    return bytes;
}

const spx_crop *spx_crop_derive(const spx_plan *plan, const spx_crop *whole, uint32_t lod,
                                spx_bin_format format) {
    spx_crop *crop = wrap(reduce(plan, whole, lod));
    if (crop && format == SPX_BIN_MAT3X4) {
        spx_crop *packed = crop;
        crop = wrap(spx_bin_expand(&packed->bin));
        spx_release(packed);
    }
    if (crop) {
        memcpy(crop->counts, whole->counts, sizeof crop->counts);
        crop->digest = whole->digest;
    }
    return crop;
}

bool spx_crop_read(spx_crop_reader *reader, spx_instance *out) {
    const spx_bin *bin = &reader->crop->bin;
    if (reader->next == bin->header.count) {
        return false;
    }
    if (reader->next == reader->batch_end) {
        spx_batch batch = spx_bin_batch(bin, reader->next_batch++);
        reader->batch_end += batch.count;
        reader->kind = (uint16_t)spx_plan_kind(reader->plan, batch.key);
        reader->variant = (uint8_t)batch.variant;
    }
    spx_record r = spx_record_load(bin->records + (size_t)reader->next++ * SPX_RECORD_BYTES);
    int32_t side = (int32_t)bin->header.size_m * SPX_LATTICE;
    *out = (spx_instance){bin->header.x * side + r.x,
                          bin->header.z * side + r.z,
                          r.y_m,
                          r.yaw,
                          r.scale,
                          r.up_x,
                          r.up_z,
                          r.vigour,
                          r.phase,
                          reader->kind,
                          reader->variant,
                          0};
    return true;
}
