field_lib = static_library(
  'field',
  'band.c',
  'brush.c',
  'grid.c',
  'map.c',
  'noise.c',
  'outline.c',
  'pattern.c',
  'shape.c',
  'terrain.c',
  'tile.c',
  dependencies: base_dep,
  kwargs: lib_settings,
)
field_dep = declare_dependency(link_with: field_lib, dependencies: base_dep)
