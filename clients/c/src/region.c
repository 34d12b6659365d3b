#include "region.h"

#include "core/base/limits.h"
#include "view.h"

static spx_bounds read_bounds(spx_json at) {
    const double far_m = 8.0 * SPX_MAX_COORDINATE_M;
    double n[6] = {0};
    spx_json_numbers(at, 6, -far_m, far_m, n);
    if (n[0] > n[3] || n[1] > n[4] || n[2] > n[5]) {
        spx_json_fail(at, SPX_ERR_INVALID_VALUE, "These bounds are not a box. Bake it again.");
    }
    return (spx_bounds){{n[0], n[1], n[2]}, {n[3], n[4], n[5]}};
}

bool spx_region_read(const spx_json *entry, spx_region *out) {
    spx_json_object(*entry, NULL);
    spx_json bounds = spx_json_need(entry, "bounds");
    if (spx_json_is_null(bounds)) {
        return false;
    }
    *out = (spx_region){.bounds = read_bounds(bounds)};
    out->hash = spx_document_hash(spx_json_need(entry, "hash"));
    return true;
}

static void read_counts(spx_json list, uint32_t counts[static SPX_MAX_LOD + 1]) {
    spx_json_array(list, SPX_MAX_LOD + 1, SPX_MAX_LOD + 1);
    SPX_JSON_EACH (item, &list) {
        uint32_t most = item.index ? counts[item.index - 1] : UINT32_MAX;
        counts[item.index] = (uint32_t)spx_json_integer(item, 0, most, 0);
    }
}

/* Each file serves its own level, and those after it until the next file's. */
static void read_files(spx_json list, uint64_t hashes[static SPX_MAX_LOD + 1]) {
    spx_json_array(list, 1, SPX_MAX_LOD + 1);
    int64_t lod = -1;
    SPX_JSON_EACH (file, &list) {
        spx_json_object(file, NULL);
        lod = spx_json_integer(spx_json_need(&file, "lod"), lod + 1, lod < 0 ? 0 : SPX_MAX_LOD, 0);
        uint64_t hash = spx_document_hash(spx_json_need(&file, "hash"));
        for (int64_t level = lod; level <= SPX_MAX_LOD; level++) {
            hashes[level] = hash;
        }
    }
}

static void read_bin(const spx_json *bin, spx_baked_bin *out) {
    spx_json_object(*bin, NULL);
    spx_place place = spx_place_read(bin);
    out->header = (spx_bin_header){.x = place.x, .z = place.z, .set = place.set};
    spx_bounds bounds = read_bounds(spx_json_need(bin, "bounds"));
    for (int axis = 0; axis < 3; axis++) {
        out->header.bounds[axis] = (float)bounds.min[axis];
        out->header.bounds[axis + 3] = (float)bounds.max[axis];
    }
    read_counts(spx_json_need(bin, "counts"), out->counts);
    read_files(spx_json_need(bin, "files"), out->hashes);
}

static spx_err read_bins(const spx_json *document, spx_region *region) {
    spx_json bins = spx_json_need(document, "bins");
    region->bin_count = spx_json_array(bins, 0, 1 << 19); /* both sets of 4096 m in bins of 8 */
    region->bins = spx_alloc(region->bin_count, sizeof *region->bins);
    if (!region->bins) {
        return spx_no_memory(document->problem);
    }
    SPX_JSON_EACH (bin, &bins) {
        read_bin(&bin, &region->bins[bin.index]);
    }
    return spx_json_status(bins);
}

spx_result_t spx_region_load(spx_region *region, spx_files *files) {
    if (region->bins) {
        return SPX_SUCCESS;
    }
    spx_file_path path = spx_file_path_of(region->hash, "json");
    const void *text;
    size_t size;
    SPX_PASS(spx_files_read(files, path.text, &text, &size));
    spx_problem problem = {0};
    spx_json document;
    if (spx_document_parse(text, size, &document, &problem) || read_bins(&document, region)) {
        spx_region_unload(region);
    }
    spx_json_free(&document);
    return spx_refuse_problem(SPX_ERROR_DATA, path.text, &problem);
}

void spx_region_unload(spx_region *region) {
    spx_free(region->bins);
    region->bins = NULL;
    region->bin_count = 0;
}
