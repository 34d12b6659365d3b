unit_suites += {
  'http': [
    files(
      'app.c',
      'client.c',
      'test_bodies.c',
      'test_connections.c',
      'test_requests.c',
      'test_streams.c',
      'test_url.c',
    ),
    [http_dep],
  ],
}
