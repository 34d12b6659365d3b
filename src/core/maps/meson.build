maps_lib = static_library(
  'maps',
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
maps_dep = declare_dependency(link_with: maps_lib, dependencies: base_dep)
