check_tests += {
  'input/columns': files('test_columns.c', 'transcript.c'),
  'input/nvbit': files('test_nvbit.c', 'transcript.c'),
  'input/real_records': files('test_real_records.c', 'transcript.c'),
  'input/records': files('test_records.c', 'transcript.c'),
}

reader_helpers = files('listing.c', 'samples.c')
check_tests += {
  'input/accel_sim_files': files('test_accel_sim_files.c') + reader_helpers,
  'input/accel_sim_lines': files('test_accel_sim_lines.c') + reader_helpers,
  'input/native': files('test_native.c') + reader_helpers,
  'input/odd_traces': files('test_odd_traces.c', 'simulate.c'),
  'input/stores': files('test_stores.c') + reader_helpers,
  'input/stream': files('test_stream.c') + reader_helpers,
}
if lzma_dep.found()
  check_tests += {'input/real_accel_sim': files('test_real_accel_sim.c', 'simulate.c')}
endif
if zlib_dep.found() and lzma_dep.found() and zstd_dep.found()
  check_tests += {'threads/compressed': files('test_compressed.c') + reader_helpers}
endif
