model_sources += files(
  'clock.c',
  'counters.c',
  'domain.c',
  'observer.c',
  'partitions.c',
  'profile.c',
  'workers.c',
)
