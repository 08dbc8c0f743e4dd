check_tests += {
  'memory/crossbar': files('test_crossbar.c') + mock_sources,
  'memory/dram': files('test_dram.c', 'dram_checker.c') + mock_sources,
  'memory/dram_checker': files('test_dram_checker.c', 'dram_checker.c') + rig_sources,
  'memory/dram_timing': files('test_dram_timing.c', 'dram_checker.c') + mock_sources,
  'memory/l2': files('test_l2.c') + mock_sources,
}
