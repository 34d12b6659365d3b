wind_lib = static_library(
  'wind',
  'document.c',
  'track.c',
  'wind.c',
  dependencies: base_dep,
  kwargs: lib_settings,
)
wind_dep = declare_dependency(link_with: wind_lib, dependencies: base_dep)
