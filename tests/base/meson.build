check_tests += {
  'base/client': files('test_client.c') + mock_sources,
  'base/clock': files('test_clock.c') + mock_sources,
}
