check_tests += {
  'address/hash': files('test_hash.c'),
  'address/map': files('cards.c', 'test_map.c'),
  'address/measured': files('cards.c', 'test_measured.c'),
  'address/page_table': files('test_page_table.c'),
}
