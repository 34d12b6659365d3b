unit_suites += {'sight': [files('test_camera.c'), [sight_dep]]}
