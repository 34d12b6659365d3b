models_lib = static_library(
  'models',
  'mesh.c',
  'standin.c',
  dependencies: flora_dep,
  kwargs: lib_settings,
)
models_dep = declare_dependency(link_with: models_lib, dependencies: flora_dep)
