# The daemon's own objects, each time with a shim that makes something fail.
executable(
  'spinifexd-scarce',
  'scarce_heap.c',
  objects: daemon.extract_all_objects(recursive: false),
  dependencies: [api_dep, cc.find_library('dl', required: false)],
)
