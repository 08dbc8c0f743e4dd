check_tests += {
  'support/hash_map': files('test_hash_map.c'),
  'support/scan': files('test_scan.c'),
  'support/text': files('test_text.c', '../../tools/common/lines.c'),
}
