loader_sources += files(
  'blocks.c',
  'operations.c',
  'reader.c',
  'selection.c',
  'sorter.c',
  'unmodelled.c',
)
