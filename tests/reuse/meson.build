check_tests += {'reuse/reuse': files('test_reuse.c')}
