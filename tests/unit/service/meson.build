unit_suites += {
  'service': [
    files('ledger.c', 'moves.c', 'rig.c', 'test_compaction.c', 'test_model.c'),
    [service_dep, store_deps],
  ],
}
