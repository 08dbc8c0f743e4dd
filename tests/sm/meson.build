check_tests += {
  'sm/coalescer': files('test_coalescer.c', 'warp_cases.c'),
  'sm/shared_memory': files('test_shared_memory.c', 'warp_cases.c'),
}
check_tests += {
  'sm/collector': files('test_collector.c') + rig_sources,
  'sm/l1': files('test_l1.c') + mock_sources,
  'sm/lsu': files('test_lsu.c') + mock_sources,
  'sm/sm': files('test_sm.c') + cores_sources,
  'sm/tlb': files('test_tlb.c') + mock_sources,
}
