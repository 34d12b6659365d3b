# The ground's colour is apart, since libspinifex takes that in.
ground_view_lib = static_library(
  'ground-view',
  'ground.c',
  'ground_tint.c',
  'ground_view.c',
  dependencies: world_dep,
  kwargs: lib_settings,
)
ground_view_dep = declare_dependency(link_with: ground_view_lib, dependencies: world_dep)

previews_deps = [ground_view_dep, images_dep]
previews_lib = static_library(
  'previews',
  'canvas.c',
  'font.c',
  'forms.c',
  'legend.c',
  'overdraw.c',
  'preview.c',
  'world_preview.c',
  dependencies: previews_deps,
  kwargs: lib_settings,
)
previews_dep = declare_dependency(link_with: previews_lib, dependencies: previews_deps)
