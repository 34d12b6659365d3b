unit_suites += {'source': [files('test_source.c'), [source_dep]]}
