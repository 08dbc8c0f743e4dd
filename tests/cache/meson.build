check_tests += {
  'cache/cache': files('test_cache.c') + rig_sources,
  'cache/policy': files('test_policy.c') + rig_sources,
}
