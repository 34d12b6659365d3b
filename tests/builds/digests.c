/* Prints what the single file grows from a pack, for core.test.js. lib/survey.js does the same with
 * spinifex.wasm.
 *
 *     digests PACK PAINT COLUMNS ROWS     PAINT is a file with the body of POST paint */
#include <math.h>
#include <spinifex/spinifex.h>
#include <stdio.h>
#include <stdlib.h>

static void check(spx_result_t result) {
    if (result != SPX_SUCCESS) {
        fprintf(stderr, "%s\n", spx_get_error());
        exit(EXIT_FAILURE);
    }
}

/* A build with no files must be given bytes. A NUL follows them. */
static size_t read_file(const char *path, char *out, size_t room) {
    FILE *file = fopen(path, "rb");
    size_t size = file ? fread(out, 1, room - 1, file) : 0;
    if (!file || !feof(file)) {
        fprintf(stderr, "Cannot read %s whole.\n", path);
        exit(EXIT_FAILURE);
    }
    fclose(file);
    out[size] = '\0';
    return size;
}

static void print_bin(spx_world_t *world, const char *label, int32_t x, int32_t z, uint32_t set,
                      uint32_t lod) {
    const void *data;
    size_t size;
    spx_buffer_t *buffer;
    spx_buffer_info_t info = {.size = sizeof info};
    check(spx_world_get_bin(world, x, z, set, lod, &data, &size));
    check(spx_buffer_create(data, size, 0, &buffer));
    check(spx_buffer_get_info(buffer, &info));
    if (info.count) {
        printf("%s\t%d,%d,%s,%08x%08x\n", label, x, z, set == SPX_GRASS ? "grass" : "plants",
               (unsigned)(info.hash >> 32), (unsigned)info.hash);
    }
    spx_buffer_destroy(buffer);
}

static void print_bins(spx_world_t *world, const char *label, uint32_t lod) {
    spx_world_info_t info = {.size = sizeof info};
    check(spx_world_get_info(world, &info));
    double side_m = info.bin_size_m;
    for (int32_t z = (int32_t)floor(info.rect_m[1] / side_m); z * side_m < info.rect_m[3]; z++) {
        for (int32_t x = (int32_t)floor(info.rect_m[0] / side_m); x * side_m < info.rect_m[2];
             x++) {
            print_bin(world, label, x, z, SPX_PLANTS, lod);
            print_bin(world, label, x, z, SPX_GRASS, lod);
        }
    }
}

static int32_t print_instance(void *user, const spx_instance_t *instance) {
    (void)user;
    printf("species\t%s\n", instance->species);
    return 1;
}

static void print_heights(const spx_world_t *world, const double *rect_m, uint32_t columns,
                          uint32_t rows) {
    size_t size = sizeof(float) * columns * rows;
    void *heights = malloc(size);
    check(spx_world_get_heights(world, rect_m, columns, rows, heights));
    fputs("terrain\t", stdout);
    for (size_t i = 0; i < size; i++) {
        printf("%02x", ((const unsigned char *)heights)[i]);
    }
    puts("");
    free(heights);
}

int main(int argc, char **argv) {
    static char pack[1 << 26], paint[1 << 16];
    if (argc != 5) {
        return 2;
    }
    spx_world_def_t def = {.size = sizeof def, .data = pack};
    def.data_size = read_file(argv[1], pack, sizeof pack);
    read_file(argv[2], paint, sizeof paint);
    spx_world_t *world;
    spx_world_info_t info = {.size = sizeof info};
    check(spx_world_create(&def, &world));
    check(spx_world_get_info(world, &info));
    print_bins(world, "buffers lod=0", 0);
    print_bins(world, "buffers lod=1", 1);
    print_bins(world, "buffers lod=3", 3);
    check(spx_world_visit_instances(world, info.rect_m, 0, print_instance, NULL));
    print_heights(world, info.rect_m, (uint32_t)strtoul(argv[3], NULL, 10),
                  (uint32_t)strtoul(argv[4], NULL, 10));
    check(spx_world_paint(world, paint, NULL));
    print_bins(world, "painted", 0);
    spx_world_destroy(world);
    return 0;
}
