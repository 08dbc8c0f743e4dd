model_sources += files(
  'cache.c',
  'mshr.c',
  'policy.c',
  'prefetch.c',
  'tags.c',
  'write_back.c',
)
