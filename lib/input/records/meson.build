loader_sources += files(
  'address_layout.c',
  'address_rows.c',
  'columns.c',
  'detect.c',
  'fields.c',
  'lines.c',
  'operation_words.c',
  'radix.c',
  'sm_streams.c',
  'source.c',
)
