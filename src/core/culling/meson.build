culling_lib = static_library(
  'culling',
  'camera.c',
  'choose_bins.c',
  'choose_levels.c',
  'far_squares.c',
  dependencies: [bin_format_dep, dependency('cglm').partial_dependency(compile_args: true)],
  kwargs: lib_settings,
)
culling_dep = declare_dependency(link_with: culling_lib, dependencies: bin_format_dep)
