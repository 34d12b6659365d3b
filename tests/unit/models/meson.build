unit_suites += {'models': [files('test_standin.c'), [models_dep]]}
