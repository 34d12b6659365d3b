unit_suites += {'flora': [files('test_camera.c'), [flora_dep, dependency('cglm')]]}
