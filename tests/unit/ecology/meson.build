ecology_tests = files('../maps/support.c', 'test_biome.c', 'test_biome_schema.c')
unit_suites += {'ecology': [ecology_tests, [ecology_dep]]}
