check_tests += {
  'trace/nvbit': files('test_nvbit.c', 'transcript.c'),
  'trace/real_records': files('test_real_records.c', 'transcript.c'),
  'trace/records': files('test_records.c', 'transcript.c'),
}
