blue_noise_table = custom_target(
  output: 'blue_noise_table.c',
  command: executable(
    'blue-noise-make',
    'blue_noise_make.c',
    native: true,
    override_options: ['b_sanitize=none'],
    kwargs: lib_settings,
  ),
  capture: true,
)

xxh_dispatch = cc.has_function(
  'XXH3_64bits_dispatch',
  prefix: '#include <xxh_x86dispatch.h>',
  dependencies: base_deps,
)

ecology_lib = static_library(
  'ecology',
  'bin_survey.c',
  'biome.c',
  'calibrate.c',
  'clearings.c',
  'compete.c',
  'debris.c',
  'discs.c',
  'emit_instances.c',
  'explain.c',
  'generator.c',
  'grass_cards.c',
  'halo.c',
  'land.c',
  'object.c',
  'object_set.c',
  'pack_bins.c',
  'packed_bin.c',
  'patches.c',
  'plan.c',
  'plot.c',
  'plot_density.c',
  'root_field.c',
  'sample_grid.c',
  'sow.c',
  'species.c',
  'suitability.c',
  'trial_plots.c',
  'visible_survey.c',
  blue_noise_table,
  c_args: xxh_dispatch ? '-DSPX_HAS_XXH_DISPATCH' : [],
  dependencies: [maps_dep, culling_dep],
  kwargs: lib_settings,
)
ecology_dep = declare_dependency(link_with: ecology_lib, dependencies: [maps_dep, culling_dep])
