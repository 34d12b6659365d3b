/* Reading biomes, and calibrating the worst that may be read. */
#include "../maps/support.h"
#include "core/ecology/calibrate.h"

#define SHRUB "'id':'a','stratum':'shrub','per_hectare'"
#define GATHERS(id) "'gathers':[{'species':'" id "','count':[1,2],'radius':1}]"
#define DEBRIS(id) "'id':'" id "','stratum':'debris','per_hectare':0"

static const spx_biome *read_biome(const char *species, const char *kept, spx_problem *problem) {
    spx_json json = quoted_json(problem, "{'patches':{'cover':0.02},'species':[%s]}", species);
    spx_json others = quoted_json(problem, "[%s]", kept);
    const spx_biome *biome;
    spx_biome_read(json, others, &biome);
    spx_json_free(&json);
    spx_json_free(&others);
    return biome;
}

TEST(a_faulty_biome_is_refused_with_a_pointer) {
    static const struct {
        const char *species;
        spx_err code;
        const char *pointer, *words;
    } cases[] = {
        {"{" SHRUB ":1,'spaceing':2}", SPX_ERR_UNKNOWN_FIELD, "/species/0/spaceing", "'spacing'"},
        {"{" SHRUB ":-1}", SPX_ERR_INVALID_VALUE, "/species/0/per_hectare", "-1"},
        {"{'id':'a','stratum':'shrub'}", SPX_ERR_MISSING_FIELD, "/species/0/per_hectare", ""},
        {"7", SPX_ERR_WRONG_TYPE, "/species/0", ""},
        {"{" SHRUB ":1},{" SHRUB ":2}", SPX_ERR_INVALID_VALUE, "/species/1/id", "Rename"},
        {"{" SHRUB ":1,'scale':[2,1]}", SPX_ERR_INVALID_VALUE, "/species/0/scale", "lesser first"},
        {"{" SHRUB ":1,'color':'#12345'}", SPX_ERR_INVALID_VALUE, "/species/0/color", "colour"},
        {"{" SHRUB ":1,'clump':{'count':0,'radius':1}}", SPX_ERR_INVALID_VALUE,
         "/species/0/clump/count", ""},
        {"{" SHRUB ":1," GATHERS("twgi") "},{" DEBRIS("twig") "}", SPX_ERR_UNKNOWN_SPECIES,
         "/species/0/gathers/0/species", "'twig'"},
        {"{" SHRUB ":1," GATHERS("a") "}", SPX_ERR_UNKNOWN_SPECIES, "/species/0/gathers/0/species",
         "debris"},
        {"{" DEBRIS("b") ",'gathers':[{'species':'b','count':[-1,2],'radius':1}]}",
         SPX_ERR_INVALID_VALUE, "/species/0/gathers/0/count/0", ""},
        {"{" DEBRIS("b") "," GATHERS("b") "}", SPX_ERR_INVALID_VALUE, "/species/0/gathers",
         "cycle"},
        {"{" SHRUB ":1," GATHERS("c") "},{" DEBRIS("b") "," GATHERS("c") "},{" DEBRIS(
             "c") "," GATHERS("b") "}",
         SPX_ERR_INVALID_VALUE, "/species/2/gathers", "cycle"},
        {"{'id':'a','stratum':'grass','per_hectare':1,'solid':true}", SPX_ERR_INVALID_VALUE,
         "/species/0/solid", "ground"},
        {"{" SHRUB ":100000," GATHERS("b") "},{" DEBRIS("b") "}", SPX_ERR_LIMIT_EXCEEDED,
         "/species", "plants_per_hectare"},
        {"{" SHRUB ":9000,'roots':30}", SPX_ERR_LIMIT_EXCEEDED, "/species", "root_writes"},
        {"{" SHRUB ":1,'spacing':32,'scale':[1,4]}", SPX_ERR_LIMIT_EXCEEDED, "/species", "reach"},
    };
    for (size_t i = 0; i < SPX_COUNT(cases); i++) {
        spx_problem problem = {0};
        ck_assert_ptr_null(read_biome(cases[i].species, "", &problem));
        assert_problem(&problem, cases[i].code, cases[i].pointer, cases[i].words);
    }
}
END_TEST

/* Checks that each curve is finite and never falls. */
static const spx_calibration *calibrate(const char *species, const char *kept) {
    spx_problem problem = {0};
    const spx_biome *biome = read_biome(species, kept, &problem);
    ck_assert_msg(biome, "%s", problem.detail);
    const spx_calibration *calibration;
    assert_ok(spx_calibrate(spx_generator_of(SPX_GENERATOR), biome, NULL, &calibration, &problem),
              &problem);
    for (size_t i = 0; i < calibration->count; i++) {
        const spx_curve *curve = &calibration->curves[i];
        float last = 0;
        for (int density = 1; density <= SPX_FULL; density += 1 + density / 50) {
            float seeds = spx_curve_seeds(curve, (float)density / SPX_FULL);
            expect(seeds > 0 && seeds < 1e5f && seeds >= 0.9999f * last, "%g seeds after %g at %d",
                   seeds, last, density);
            last = seeds;
        }
        expect(curve->fits_per_m2 >= 0 && curve->standing_per_m2 <= curve->asked_per_m2,
               "species %zu", i);
    }
    spx_release(biome);
    return calibration;
}

static const struct {
    const char *species;
    bool fits;
} hostile[] = {
    {"{" SHRUB ":200000,'spacing':32}", false},
    {"{" SHRUB ":200000,'spacing':5,'scale':[0.001,15.999]}", false},
    {"{" SHRUB ":20000,'clump':{'count':1000,'radius':32}}", true},
    {"{" SHRUB ":20000,'spacing':1,'clump':{'count':1000,'radius':0.5}}", false},
    {"{" SHRUB ":20000,'soil_affinity':1}", false},
    {"{" SHRUB ":200000,'soil_affinity':1,'spacing':32,'clump':{'count':1000,'radius':32}}", false},
    {"{" SHRUB ":1e-5,'spacing':3,'clump':{'count':7,'radius':20}}", true},
    {"{" SHRUB ":1e-5,'patchiness':1}", true},
    {"{'id':'a','stratum':'grass','per_hectare':2000000}", true},
    {"{'id':'a','stratum':'grass','per_hectare':2000000,'spacing':0.03}", true},
    {"{'id':'a','stratum':'grass','per_hectare':2000000,'patchiness':1}", false},
};

TEST_ROUNDS(hostile_biomes_calibrate_to_finite_curves, SPX_COUNT(hostile)) {
    const spx_calibration *calibration = calibrate(hostile[_i].species, "");
    const spx_curve *curve = calibration->curves;
    ck_assert((curve->standing_per_m2 > 0.93f * curve->asked_per_m2) == hostile[_i].fits);
    spx_release(calibration);
}
END_TEST

TEST(a_biome_of_the_most_species_calibrates) {
    spx_buffer species = {0};
    for (int i = 0; i < SPX_MAX_SPECIES; i++) {
        spx_buffer_printf(&species, "%s{'id':'s%d','stratum':'%s','per_hectare':%d,'spacing':0.5}",
                          i ? "," : "", i, i % 2 ? "shrub" : "ground", 1 + i);
    }
    const spx_calibration *calibration = calibrate(spx_buffer_text(&species), "");
    ck_assert_uint_eq(calibration->count, SPX_MAX_SPECIES);
    for (size_t i = 0; i < calibration->count; i++) {
        const spx_curve *curve = &calibration->curves[i];
        ck_assert_float_gt(curve->standing_per_m2, 0.93f * curve->asked_per_m2);
    }
    spx_release(calibration);
    spx_buffer_free(&species);
}
END_TEST

/* Calibrations are cached by digest, which leaves kept species out. */
TEST(kept_species_do_not_change_a_calibration) {
    const char *species = "{" SHRUB ":20000,'spacing':0.3}";
    const spx_calibration *alone = calibrate(species, "");
    const spx_calibration *beside = calibrate(
        species, "{'id':'old','stratum':'shrub','per_hectare':9,'spacing':32,'patchiness':1}");
    ck_assert_uint_eq(beside->count, 1);
    ck_assert_mem_eq(alone->curves, beside->curves, sizeof(spx_curve));
    spx_release(alone);
    spx_release(beside);
}
END_TEST
