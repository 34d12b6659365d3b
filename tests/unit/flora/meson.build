unit_suites += {'flora': [files('../field/support.c', 'test_biome.c'), [flora_dep]]}
