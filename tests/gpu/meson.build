check_tests += {'gpu/preset': files('test_preset.c')}
