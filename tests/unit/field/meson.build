field_tests = files('support.c', 'test_brush.c', 'test_grid.c', 'test_terrain.c')
unit_suites += {'field': [field_tests, [field_dep]]}
