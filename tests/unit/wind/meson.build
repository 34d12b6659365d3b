unit_suites += {
  'wind': [
    files(
      'bend.c',
      'fixture.c',
      'series.c',
      'test_bend.c',
      'test_document.c',
      'test_events.c',
      'test_turbulence.c',
      'test_vectors.c',
      'test_wind.c',
    ),
    [wind_dep],
  ],
}
