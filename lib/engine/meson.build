model_sources += files(
  'clock.c',
  'counters.c',
  'profile.c',
)
