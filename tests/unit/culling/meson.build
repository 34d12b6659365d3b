unit_suites += {'culling': [files('test_camera.c'), [culling_dep]]}
