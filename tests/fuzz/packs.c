/* Packs. A checksum would stop nearly every change, so it is made right first. An input that starts
 * with 'C' is a small scene's two curves, which must be refused or grow. Any other is a whole pack.
 */
#include "../small_source.h"
#include "assets/packs/calibration_file.h"
#include "assets/packs/pack.h"
#include "core/base/endian.h"
#include "core/ecology/calibrate.h"
#include "core/ecology/pack_bins.h"
#include "fuzz.h"

static bool accepts(spx_err err, const spx_problem *problem) {
    expect(err == problem->code && (!err || *problem->detail), "a refusal gives no cause");
    expect(err != SPX_ERR_NO_MEMORY, "it ran out of memory");
    return !err;
}

static void try_archive(fuzz_bytes input) {
    uint8_t *data = fuzz_copy(input);
    if (input.size >= SPX_ARCHIVE_HEADER_BYTES) {
        spx_store_u64(data + SPX_ARCHIVE_SIZE_AT, input.size);
        spx_store_u64(
            data + SPX_ARCHIVE_CHECKSUM_AT,
            spx_hash_bytes(data + SPX_ARCHIVE_COUNT_AT, input.size - SPX_ARCHIVE_COUNT_AT));
    }
    spx_problem problem = {0};
    spx_archive archive;
    if (accepts(spx_archive_open(data, input.size, &archive, &problem), &problem)) {
        for (size_t i = 0; i < archive.count; i++) {
            const char *name =
                (const char *)data + SPX_ARCHIVE_HEADER_BYTES + i * SPX_ARCHIVE_ENTRY_BYTES;
            spx_buffer file = {0};
            spx_calibrations calibrations = {0};
            problem = (spx_problem){0};
            if (accepts(spx_archive_read(&archive, name, &file, &problem), &problem)) {
                accepts(spx_calibration_file_read(file.data, file.size, &calibrations, &problem),
                        &problem);
            }
            expect(problem.code != SPX_ERR_NOT_FOUND, "a file that is listed is not found");
            spx_calibrations_free(&calibrations);
            spx_buffer_free(&file);
        }
    }
    spx_free(data);
}

static spx_err give_curves(void *user, const spx_generator *generator, const spx_biome *biome,
                           const spx_calibration **out, spx_problem *problem) {
    (void)generator, (void)biome, (void)problem;
    *out = spx_retain(user);
    return SPX_OK;
}

static void grow_with(const spx_calibration *calibration) {
    spx_problem problem = {0};
    spx_biome_provider provider = {(void *)calibration, .calibrate = give_curves};
    const spx_memory_world *made;
    if (accepts(spx_memory_world_read(SMALL_SOURCE, sizeof SMALL_SOURCE - 1, &provider, NULL, &made,
                                      &problem),
                &problem)) {
        const spx_packed_bin *bins[SPX_SET_COUNT] = {0};
        expect_ok(spx_pack_bins(&made->world.scene->land, made->world.tiles,
                                spx_box_of_square(0, 0, 0), SPX_ALL_SETS, NULL, bins, &problem),
                  &problem);
        spx_release(bins[0]);
        spx_release(bins[1]);
    }
    spx_release(made);
}

static void try_curves(fuzz_bytes curves) {
    uint8_t file[20 + 2 * sizeof(spx_curve)] = {[16] = 2};
    memcpy(file + 20, curves.data, SPX_MIN(curves.size, sizeof file - 20));
    spx_problem problem = {0};
    spx_calibrations calibrations = {0};
    if (accepts(spx_calibration_file_read(file, sizeof file, &calibrations, &problem), &problem)) {
        grow_with(calibrations.items[0].calibration);
    }
    spx_calibrations_free(&calibrations);
}

void fuzz_one(fuzz_bytes input) {
    if (input.size && *input.data == 'C') {
        try_curves((fuzz_bytes){input.data + 1, input.size - 1});
    } else {
        try_archive(input);
    }
}
