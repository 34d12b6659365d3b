unit_suites += {'wind': [files('fixture.c', 'test_document.c', 'test_wind.c'), [wind_dep]]}
