service_deps = [scene_dep, store_dep, wind_dep, dependency('threads')]
service_lib = static_library(
  'service',
  'cache.c',
  'clock.c',
  'growth.c',
  'journal.c',
  'keys.c',
  'lane.c',
  'level.c',
  'library.c',
  'log.c',
  'models.c',
  'queue.c',
  'report.c',
  'service.c',
  'tiles.c',
  'workers.c',
  dependencies: service_deps,
  kwargs: lib_settings,
)
service_dep = declare_dependency(link_with: service_lib, dependencies: service_deps)
