unit_suites += {'api': [files('test_coding.c', 'test_routes.c'), [api_dep]]}
