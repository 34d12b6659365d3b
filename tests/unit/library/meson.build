library_tests = files(
  '../../faults/heap_gate.c',
  'support.c',
  'test_abi.c',
  'test_bake.c',
  'test_buffer.c',
  'test_clock.c',
  'test_levels.c',
  'test_lists.c',
  'test_state.c',
  'test_steering.c',
  'test_trample.c',
  'test_view.c',
  'test_wind.c',
  'test_world.c',
)
# An older libcurl waits for its name lookups.
if curl_dep.found() and curl_dep.version().version_compare('>=7.87')
  library_tests += files('test_client.c')
else
  skipped = 'echo "SKIPPED test_client: it needs libcurl 7.87 or later"; exit 77'
  test('library-client', find_program('sh'), args: ['-c', skipped])
endif
unit_suites += {'library': [library_tests, [spinifex_dep, packs_dep, dependency('threads')]]}
