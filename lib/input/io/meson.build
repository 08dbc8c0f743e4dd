loader_sources += files(
  'codec.c',
  'file.c',
  'pump.c',
  'spill.c',
  'stream.c',
)
