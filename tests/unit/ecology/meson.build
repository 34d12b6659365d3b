unit_suites += {'ecology': [files('../maps/support.c', 'test_biome.c'), [ecology_dep]]}
