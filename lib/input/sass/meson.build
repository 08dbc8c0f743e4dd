loader_sources += files(
  'opcodes.c',
)
