api_deps = [handlers_dep]
api_lib = static_library(
  'api',
  'admit.c',
  'api.c',
  'handle.c',
  'routes.c',
  dependencies: api_deps,
  kwargs: lib_settings,
)
api_dep = declare_dependency(link_with: api_lib, dependencies: api_deps)
