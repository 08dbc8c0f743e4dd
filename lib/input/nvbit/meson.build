loader_sources += files(
  'launches.c',
  'line.c',
  'nvbit.c',
)
