check_tests += {'support/hash_map': files('test_hash_map.c')}
