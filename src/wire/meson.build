wire_lib = static_library(
  'wire',
  'bin.c',
  'bundle.c',
  'id.c',
  'record.c',
  dependencies: base_dep,
  kwargs: lib_settings,
)
wire_dep = declare_dependency(link_with: wire_lib, dependencies: base_dep)
