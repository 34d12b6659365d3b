unit_suites += {'wire': [files('test_bin.c', 'test_record.c', 'test_vectors.c'), [wire_dep]]}
