#include "flora/calibrate.h"

#include <stdio.h>

#include "base/json_write.h"
#include "flora/sow.h"

enum {
    PLOTS = 24,
    PLOT_CHOICES = 8, /* places looked at for each plot */
    SEEDS_A_TRIAL = 24000,
    PROBES_A_SPECIES = 3000,
    MAX_ROUNDS = 12,
};

#define MAX_BOOST 8.0 /* sprouts for each plant asked; past this a count cannot fit */
#define LEAST_SUITABILITY                                                                     \
    0.025                    /* the fewest seeds that sprout, before we stop making up for it \
                              */
#define CLOSEST_PACKING 0.35 /* the share of ground that two cohorts of equal discs can fill */
#define FITS_WITHIN 0.93

/* The search for one species' seed rate at one knot. Rates are for a square metre. */
typedef struct search {
    uint16_t kind;
    double wanted;
    double seeds;
    double sprouted, stood; /* in the last trial */
    double earlier_seeds, earlier_stood;
    float multiple; /* probes for each seed */
} search;

/* The calibration of one stratum. */
typedef struct trial {
    spx_plan *plan;
    spx_stratum stratum;
    search searches[SPX_MAX_SPECIES];
    size_t count;
    int search_of_kind[2 * SPX_MAX_SPECIES];
    spx_box plots[PLOTS];
    double area_m2;
    spx_problem *problem;
} trial;

typedef struct choice {
    spx_box box;
    float patch;
} choice;

static int compare_choices(const void *one, const void *other) {
    const choice *a = one, *b = other;
    return a->patch != b->patch ? SPX_COMPARE(a->patch, b->patch)
                                : SPX_COMPARE(a->box.x0, b->box.x0);
}

static float mean_patch(const spx_patch_field *field, spx_box box) {
    enum { ACROSS = 5 };
    spx_relief flat = {0};
    int32_t step = (box.x1 - box.x0) / ACROSS;
    float sum = 0;
    for (int i = 0; i < ACROSS * ACROSS; i++) {
        int32_t x = box.x0 + i % ACROSS * step + step / 2,
                z = box.z0 + i / ACROSS * step + step / 2;
        sum +=
            spx_patch_field_weight(field, spx_patch_field_node(field, &flat, x >> field->node_bits,
                                                               z >> field->node_bits));
    }
    return sum;
}

/* Plots large enough to hold a fair sample, and spread evenly from open ground to thick patch. */
static void choose_plots(trial *t, double density) {
    double per_m2 = 1e-9;
    for (size_t i = 0; i < t->plan->kind_count; i++) {
        const spx_species *species = t->plan->kinds[i].species;
        if (species->stratum <= t->stratum && !spx_species_is_card(species)) {
            per_m2 += species->per_hectare * density / SPX_M2_PER_HECTARE;
        }
    }
    int32_t side_m = 8 * spx_round(spx_clamp(sqrt(SEEDS_A_TRIAL / per_m2 / PLOTS) / 8, 1, 12));
    t->area_m2 = (double)PLOTS * side_m * side_m;
    choice choices[PLOTS * PLOT_CHOICES];
    for (int32_t i = 0; i < PLOTS * PLOT_CHOICES; i++) {
        int32_t x = i * 512 * SPX_LATTICE, z = i * 37 % 192 * 512 * SPX_LATTICE;
        choices[i].box = (spx_box){x, z, x + side_m * SPX_LATTICE, z + side_m * SPX_LATTICE};
        choices[i].patch = mean_patch(&t->plan->layers[0].patches, choices[i].box);
    }
    spx_sort(choices, SPX_COUNT(choices), sizeof *choices, compare_choices);
    for (int i = 0; i < PLOTS; i++) {
        t->plots[i] = choices[i * PLOT_CHOICES + PLOT_CHOICES / 2 - i % 2].box;
    }
}

static void count_probes(trial *t, const spx_plot *plot, bool have_competed) {
    const spx_sprouts *sprouts = &plot->sprouts[t->stratum];
    for (size_t i = 0; i < sprouts->count; i++) {
        const spx_sprout *sprout = &sprouts->items[i];
        if (sprout->probe && spx_box_has(plot->box, sprout->x, sprout->z)) {
            search *s = &t->searches[t->search_of_kind[sprout->kind]];
            *(have_competed ? &s->stood : &s->sprouted) += 1 / (s->multiple * t->area_m2);
        }
    }
}

static spx_err sow_probes(void *user, spx_plot *plot) {
    trial *t = user;
    for (size_t i = 0; i < t->count; i++) {
        SPX_TRY(spx_sow_probes(plot, t->searches[i].kind, t->searches[i].multiple));
    }
    count_probes(t, plot, false);
    return SPX_OK;
}

static spx_err grow_plot(trial *t, spx_plot *plot) {
    for (int stratum = 0; stratum < (int)t->stratum; stratum++) {
        SPX_TRY(spx_plot_grow(plot, (spx_stratum)stratum));
    }
    SPX_TRY(spx_plot_grow_with(plot, t->stratum, sow_probes, t));
    count_probes(t, plot, true);
    return SPX_OK;
}

static spx_err run_trial(trial *t, uint16_t density) {
    for (size_t i = 0; i < t->count; i++) {
        t->searches[i].sprouted = t->searches[i].stood = 0;
    }
    for (int i = 0; i < PLOTS; i++) {
        spx_plot plot;
        if (!spx_plot_open_trial(&plot, t->plan, density, t->plots[i], t->stratum, t->problem)) {
            grow_plot(t, &plot);
        }
        SPX_TRY(spx_plot_close(&plot));
    }
    return SPX_OK;
}

/* The most sprouts worth trying: a boost on what is wanted, or on what there is room for. */
static double most_sprouts(const spx_species *species, double wanted) {
    double low = species->scale_min, high = species->scale_max;
    double disc_m2 = SPX_PI / 4 * species->spacing_m * species->spacing_m *
                     (low * low + low * high + high * high) / 3;
    return MAX_BOOST * (wanted * disc_m2 > CLOSEST_PACKING ? CLOSEST_PACKING / disc_m2 : wanted);
}

/* Takes one step of the secant method. Returns whether what is left to find is within the noise. */
static bool step(search *s, const spx_species *species, double density) {
    double suitability = s->sprouted / s->seeds;
    /* A species that needs soil finds less of it in a thin stand, in proportion. */
    double most =
        most_sprouts(species, s->wanted) / SPX_MAX(suitability, LEAST_SUITABILITY * density);
    double shortfall = s->stood > 0 ? s->wanted / s->stood - 1 : 1 / LEAST_SUITABILITY;
    double survival = s->sprouted > 0 ? s->stood / s->sprouted : 1;
    double response = 1;
    if (s->earlier_seeds > 0 && s->stood > 0 && fabs(s->seeds / s->earlier_seeds - 1) > 0.05) {
        response =
            (s->stood - s->earlier_stood) / (s->seeds - s->earlier_seeds) * s->seeds / s->stood;
        response = spx_clamp(response, SPX_MAX(survival * survival, 0.2), 1);
    }
    s->earlier_seeds = s->seeds;
    s->earlier_stood = s->stood;
    double factor = 1 + shortfall / response;
    s->seeds = SPX_MIN(s->seeds * SPX_MAX(factor, 0.25), most);
    bool is_capped = s->seeds == most && s->earlier_seeds > 0.9 * most;
    return is_capped || (fabs(shortfall) < 0.2 && fabs(shortfall) * (1 - survival) < 0.01);
}

/* Sets the yield at this knot, and at those below as a first guess. */
static void set_yield(const trial *t, const search *s, int knot, double yield) {
    spx_curve *curve = &t->plan->kinds[s->kind].curve;
    if (knot < SPX_KNOT_COUNT - 1) { /* never more seeds than at the knot above */
        yield =
            SPX_MAX(yield, (double)curve->yield[knot + 1] * SPX_KNOTS[knot] / SPX_KNOTS[knot + 1]);
    }
    for (int below = 0; below <= knot; below++) {
        curve->yield[below] = (float)yield;
    }
}

static void start_knot(trial *t, int knot, double density) {
    choose_plots(t, density);
    double probes = SPX_MAX(PROBES_A_SPECIES * SPX_MIN(12.0 / (double)t->count, 1), 1000);
    for (size_t i = 0; i < t->count; i++) {
        search *s = &t->searches[i];
        const spx_kind *kind = &t->plan->kinds[s->kind];
        double wanted = kind->curve.asked_per_m2 * density;
        double room = most_sprouts(kind->species, wanted) / MAX_BOOST;
        double seeds = knot == SPX_KNOT_COUNT - 1 ? room : wanted / kind->curve.yield[knot];
        seeds = knot == 0 ? wanted : seeds;
        double sample = kind->species->clump_count > 1 ? 3 * probes : probes; /* kin share fates */
        *s = (search){s->kind, wanted, seeds, .multiple = (float)(sample / (room * t->area_m2))};
    }
}

/* With next to nothing else growing, the yield does not depend on the seeds: one trial tells it. */
static spx_err fit_bare_ground(trial *t) {
    start_knot(t, 0, 1.0 / SPX_FULL);
    for (size_t i = 0; i < t->count; i++) {
        set_yield(t, &t->searches[i], 0, 1);
        t->searches[i].multiple *= 2;
    }
    SPX_TRY(run_trial(t, 1));
    for (size_t i = 0; i < t->count; i++) {
        set_yield(t, &t->searches[i], 0, t->searches[i].stood / t->searches[i].seeds);
    }
    return SPX_OK;
}

static spx_err fit_knot(trial *t, int knot) {
    double density = SPX_KNOTS[knot];
    start_knot(t, knot, density);
    bool is_settled = false;
    for (int round = 0;; round++) {
        for (size_t i = 0; i < t->count; i++) {
            search *s = &t->searches[i];
            set_yield(t, s, knot, s->wanted / s->seeds);
            s->seeds = s->wanted / t->plan->kinds[s->kind].curve.yield[knot];
        }
        if (is_settled || round == MAX_ROUNDS) {
            return SPX_OK;
        }
        SPX_TRY(run_trial(t, (uint16_t)spx_round(density * SPX_FULL)));
        is_settled = true;
        for (size_t i = 0; i < t->count; i++) {
            search *s = &t->searches[i];
            spx_kind *kind = &t->plan->kinds[s->kind];
            is_settled &= step(s, kind->species, density);
            if (knot == SPX_KNOT_COUNT - 1) {
                double expected = s->stood * SPX_MAX(s->seeds / s->earlier_seeds, 1);
                kind->curve.standing_per_m2 = (float)SPX_MIN(expected, s->wanted);
            }
        }
    }
}

static spx_err fit_stratum(spx_plan *plan, spx_stratum stratum, spx_problem *problem) {
    trial t = {.plan = plan, .stratum = stratum, .problem = problem};
    for (size_t i = 0; i < plan->kind_count; i++) {
        spx_kind *kind = &plan->kinds[i];
        /* One plant in the largest scene is the least that can be asked for. */
        if (kind->species->stratum == stratum && kind->species->per_hectare > 1e-6) {
            kind->curve.asked_per_m2 = (float)(kind->species->per_hectare / SPX_M2_PER_HECTARE);
            t.search_of_kind[i] = (int)t.count;
            t.searches[t.count++].kind = (uint16_t)i;
        }
    }
    if (t.count == 0) {
        return SPX_OK;
    }
    /* From the top down, since the seeds at density 1 set every seed's age. */
    for (int knot = SPX_KNOT_COUNT - 1; knot > 0; knot--) {
        SPX_TRY(fit_knot(&t, knot));
    }
    return fit_bare_ground(&t);
}

spx_err spx_calibrate(const spx_biome *biome, const spx_calibration **out, spx_problem *problem) {
    const spx_layer layers[] = {
        {.name = {"plants"}, .set = SPX_SET_PLANTS, .link = -1, .biome = biome},
        {.name = {"grass"}, .set = SPX_SET_GRASS, .link = 0, .biome = biome},
    };
    spx_plan *plan;
    SPX_TRY(spx_plan_new(layers, SPX_COUNT(layers), 0, &plan, problem));
    spx_calibration *made =
        spx_shared_new(sizeof *made + biome->species_count * sizeof(spx_curve), NULL);
    spx_err err = made ? SPX_OK : spx_no_memory(problem);
    for (int stratum = 0; stratum < SPX_STRATUM_COUNT && !err; stratum++) {
        err = fit_stratum(plan, (spx_stratum)stratum, problem);
    }
    for (size_t i = 0; i < plan->kind_count && !err; i++) {
        const spx_species *species = plan->kinds[i].species;
        made->curves[species - biome->species] = plan->kinds[i].curve;
        made->count += !species->is_kept;
    }
    spx_release(plan);
    if (err) {
        spx_release(made);
        return err;
    }
    *out = made;
    return SPX_OK;
}

void spx_species_warn(const spx_species *species, const spx_curve *curve, const char *label,
                      spx_buffer *out) {
    char warning[640];
    if (curve->standing_per_m2 < FITS_WITHIN * curve->asked_per_m2) {
        double fits = (double)curve->standing_per_m2 * SPX_M2_PER_HECTARE;
        snprintf(warning, sizeof warning,
                 "%s: %.10g a hectare cannot fit; about %.*f do. Lower 'per_hectare' to that, "
                 "or ease its 'spacing', 'patchiness', 'soil_affinity' or 'root_aversion'.",
                 label, species->per_hectare, fits < 10 ? 1 : 0, fits);
        spx_put_string(out, NULL, warning);
    }
    if (spx_words_find(SPX_FORMS, species->form_name.text) < 0) {
        snprintf(warning, sizeof warning, "%s: the form '%s' is unknown, so it is drawn as a %s.%s",
                 label, species->form_name.text, spx_words_at(SPX_FORMS, (int)species->form).text,
                 spx_words_hint(SPX_FORMS, species->form_name.text).text);
        spx_put_string(out, NULL, warning);
    }
}

void spx_calibration_warn(const spx_biome *biome, const spx_calibration *calibration,
                          const char *prefix, spx_buffer *out) {
    for (size_t i = 0; i < calibration->count; i++) {
        char label[SPX_KEY_SIZE];
        snprintf(label, sizeof label, "%s%s", prefix, biome->species[i].id.text);
        spx_species_warn(&biome->species[i], &calibration->curves[i], label, out);
    }
}
