loader_sources += files(
  'address_layout.c',
  'address_rows.c',
  'detect.c',
  'lines.c',
  'stream.c',
)
