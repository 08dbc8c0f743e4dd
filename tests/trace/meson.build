check_tests += {
  'trace/nvbit': files('test_nvbit.c', 'transcript.c'),
  'trace/real_records': files('test_real_records.c', 'transcript.c'),
  'trace/records': files('test_records.c', 'transcript.c'),
}

reader_helpers = files('listing.c', 'samples.c')
check_tests += {
  'trace/accel_sim_files': files('test_accel_sim_files.c') + reader_helpers,
  'trace/accel_sim_lines': files('test_accel_sim_lines.c') + reader_helpers,
  'trace/native': files('test_native.c') + reader_helpers,
  'trace/odd_traces': files('test_odd_traces.c', 'simulate.c'),
  'trace/stores': files('test_stores.c') + reader_helpers,
  'trace/stream': files('test_stream.c') + reader_helpers,
}
if lzma_dep.found()
  check_tests += {'trace/real_accel_sim': files('test_real_accel_sim.c', 'simulate.c')}
endif
if zlib_dep.found() and lzma_dep.found() and zstd_dep.found()
  check_tests += {'threads/compressed': files('test_compressed.c') + reader_helpers}
endif
