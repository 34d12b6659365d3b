unit_suites += {'store': [files('test_replies.c'), [store_dep]]}
