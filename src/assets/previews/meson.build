previews_deps = [world_dep, images_dep]
previews_lib = static_library(
  'previews',
  'canvas.c',
  'font.c',
  'forms.c',
  'ground.c',
  'ground_tint.c',
  'legend.c',
  'overdraw.c',
  'preview.c',
  'world_preview.c',
  dependencies: previews_deps,
  kwargs: lib_settings,
)
previews_dep = declare_dependency(link_with: previews_lib, dependencies: previews_deps)
