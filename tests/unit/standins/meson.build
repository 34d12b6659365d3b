unit_suites += {'standins': [files('test_standin.c'), [standins_dep]]}
