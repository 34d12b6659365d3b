unit_suites += {'platform': [files('test_files.c'), [platform_dep]]}
