source_deps = [scene_dep, wind_dep]
source_lib = static_library(
  'source',
  'apply.c',
  'lines.c',
  'model_info.c',
  'read.c',
  'read_layers.c',
  'read_maps.c',
  'tile.c',
  'write.c',
  dependencies: source_deps,
  kwargs: lib_settings,
)
source_dep = declare_dependency(link_with: source_lib, dependencies: source_deps)
