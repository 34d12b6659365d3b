bin_format_lib = static_library(
  'bin_format',
  'bin.c',
  'bundle.c',
  'instance_id.c',
  'record.c',
  dependencies: base_dep,
  kwargs: lib_settings,
)
bin_format_dep = declare_dependency(link_with: bin_format_lib, dependencies: base_dep)
