loader_sources += files(
  'blocks.c', 'codec.c', 'encoding.c', 'file.c', 'formats.c', 'input.c', 'operations.c', 'pump.c',
  'reader.c', 'sass.c', 'selection.c', 'sorter.c', 'spill.c', 'stream.c',
)
