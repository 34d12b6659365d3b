# scripts/test builds compiles this over the single file. Here it is only for scripts/lint to find.
executable(
  'digests',
  'digests.c',
  dependencies: [spinifex_dep, cc.find_library('m', required: false)],
  build_by_default: false,
)
