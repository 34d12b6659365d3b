unit_suites += {'flora': [files('../field/support.c', 'test_biome.c', 'test_camera.c'), [flora_dep, dependency('cglm')]]}
