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

flora_lib = static_library(
  'flora',
  'biome.c',
  'calibrate.c',
  'cards.c',
  'clearings.c',
  'compete.c',
  'cover.c',
  'crop.c',
  'discs.c',
  'earth.c',
  'explain.c',
  'gather.c',
  'halo.c',
  'harvest.c',
  'land.c',
  'niche.c',
  'object.c',
  'object_set.c',
  'patches.c',
  'plan.c',
  'plot.c',
  'reap.c',
  'sample.c',
  'sight.c',
  'sow.c',
  'species.c',
  'survey.c',
  'trial.c',
  blue_noise_table,
  c_args: xxh_dispatch ? '-DSPX_HAS_XXH_DISPATCH' : [],
  dependencies: [field_dep, sight_dep],
  kwargs: lib_settings,
)
flora_dep = declare_dependency(link_with: flora_lib, dependencies: [field_dep, sight_dep])
