base_tests = files(
  'test_arena.c',
  'test_beside_nettle.c',
  'test_buffer.c',
  'test_exact.c',
  'test_json_read.c',
  'test_json_syntax.c',
  'test_json_write.c',
  'test_simd.c',
  'test_sse.c',
  'test_text.c',
  'test_work_budget.c',
)
unit_suites += {'base': [base_tests, [dependency('nettle')]]}
