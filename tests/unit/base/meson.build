unit_suites += {'base': [files('test_exact.c'), []]}
