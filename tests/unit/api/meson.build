unit_suites += {'api': [files('test_routes.c'), [api_dep]]}
