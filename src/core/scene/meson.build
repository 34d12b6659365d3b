scene_lib = static_library(
  'scene',
  'biomes.c',
  'crowding.c',
  'derive.c',
  'edit.c',
  'import_images.c',
  'inventory.c',
  'layers.c',
  'objects.c',
  'paint.c',
  'rebase.c',
  'resolve.c',
  'scene.c',
  'settings.c',
  dependencies: ecology_dep,
  kwargs: lib_settings,
)
scene_dep = declare_dependency(link_with: scene_lib, dependencies: ecology_dep)
