loader_sources += files(
  'instruction.c',
  'native.c',
  'statement.c',
  'words.c',
)
