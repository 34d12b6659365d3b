models_lib = static_library(
  'models',
  'canvas.c',
  'debris.c',
  'herbs.c',
  'mesh.c',
  'pieces.c',
  'standin.c',
  'textures.c',
  'trees.c',
  dependencies: flora_dep,
  kwargs: lib_settings,
)
models_dep = declare_dependency(link_with: models_lib, dependencies: flora_dep)
