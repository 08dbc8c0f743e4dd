check_tests += {
  'address/measured': files('cards.c', 'test_measured.c'),
}
