platform_deps = []
platform_lib = static_library(
  'platform',
  'host.c',
  'steady_clock.c',
  dependencies: platform_deps,
  kwargs: lib_settings,
)
platform_dep = declare_dependency(link_with: platform_lib, dependencies: platform_deps)
