base_deps = [
  dependency('libcjson'),
  dependency('libxxhash'),
  cc.find_library('m', required: false),
]
base_lib = static_library(
  'base',
  'arena.c',
  'buffer.c',
  'error.c',
  'exact.c',
  'hash.c',
  'json_copy.c',
  'json_patch.c',
  'json_read.c',
  'json_syntax.c',
  'json_write.c',
  'limits.c',
  'memory.c',
  'name_list.c',
  'parameters.c',
  'simd.c',
  'sse.c',
  'text.c',
  'work_budget.c',
  dependencies: base_deps,
  kwargs: lib_settings,
)
base_dep = declare_dependency(
  link_with: base_lib,
  include_directories: src_inc,
  dependencies: base_deps,
)
