unit_suites += {
  'service': [
    files('moves.c', 'rig.c', 'test_cache.c', 'test_clock.c', 'test_compaction.c', 'test_deleting.c', 'test_model.c', 'test_rooms.c', 'test_workers.c'),
    [service_dep, store_deps],
  ],
}
