# The daemon's own objects, with a heap that fails on demand.
executable(
  'spinifexd-scarce',
  'heap_gate.c',
  'scarce_heap.c',
  objects: daemon.extract_all_objects(recursive: false),
  dependencies: [api_dep, cc.find_library('dl', required: false)],
)

# Preloaded into either build of the daemon, so it has no sanitizer of its own.
shared_module(
  'failing-disk',
  'failing_disk.c',
  c_args: '-fno-sanitize=all',
  link_args: '-fno-sanitize=all',
  dependencies: [dependency('sqlite3'), cc.find_library('dl', required: false)],
)
