model_sources += files(
  'client.c',
  'dispatcher.c',
  'gpu.c',
  'host.c',
  'resources.c',
  'run.c',
  'stream.c',
  'stuck.c',
  'tally.c',
)
