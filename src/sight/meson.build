sight_lib = static_library(
  'sight',
  'camera.c',
  'choice.c',
  dependencies: [wire_dep, dependency('cglm').partial_dependency(compile_args: true)],
  kwargs: lib_settings,
)
sight_dep = declare_dependency(link_with: sight_lib, dependencies: wire_dep)
