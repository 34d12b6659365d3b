metrics_deps = [base_dep, platform_dep]
metrics_lib = static_library(
  'metrics',
  'exposition.c',
  'meter.c',
  dependencies: metrics_deps,
  kwargs: lib_settings,
)
metrics_dep = declare_dependency(link_with: metrics_lib, dependencies: metrics_deps)
