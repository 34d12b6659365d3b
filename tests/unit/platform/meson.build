platform_tests = files('folder_fixture.c', 'test_files.c', 'test_paths.c', 'test_threads.c')
unit_suites += {'platform': [platform_tests, [platform_dep]]}
