check_tests += {
  'cache/cache': files('test_cache.c') + rig_sources,
  'cache/policy': files('test_policy.c') + rig_sources,
  'cache/prefetch': files('test_prefetch.c') + mock_sources,
}
