unit_suites += {
  'service': [
    files('random_edits.c', 'service_fixture.c', 'test_cache.c', 'test_clock.c', 'test_compaction.c', 'test_deleting.c', 'test_steps.c', 'test_rooms.c', 'test_workers.c'),
    [service_dep, store_deps],
  ],
}
