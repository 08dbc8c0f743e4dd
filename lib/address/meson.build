model_sources += files(
  'hash.c',
  'map.c',
  'map_check.c',
  'map_explain.c',
  'measured.c',
  'page_table.c',
  'parity.c',
)
