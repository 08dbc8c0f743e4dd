model_sources += files(
  'cache.c',
  'policy.c',
)
