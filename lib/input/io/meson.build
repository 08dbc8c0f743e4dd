loader_sources += files(
  'codec.c',
  'encoding.c',
  'file.c',
  'pump.c',
  'spill.c',
  'stream.c',
)
