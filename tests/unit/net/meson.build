unit_suites += {'net': [files('test_url.c'), [net_dep]]}
