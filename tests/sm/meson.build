check_tests += {
  'sm/coalescer': files('test_coalescer.c', 'warp_cases.c'),
  'sm/shared_memory': files('test_shared_memory.c', 'warp_cases.c'),
}
