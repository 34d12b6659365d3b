unit_suites += {'bin_format': [files('test_bin.c', 'test_record.c', 'test_vectors.c'), [bin_format_dep]]}
