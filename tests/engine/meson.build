check_tests += {'engine/clock': files('test_clock.c') + mock_sources}
