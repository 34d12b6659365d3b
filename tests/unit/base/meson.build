base_tests = files(
  'test_allowance.c',
  'test_arena.c',
  'test_buffer.c',
  'test_exact.c',
  'test_json_read.c',
  'test_json_syntax.c',
  'test_json_write.c',
  'test_simd.c',
  'test_sse.c',
  'test_text.c',
)
unit_suites += {'base': [base_tests, []]}
