model_sources += files(
  'coalescer.c',
  'collector.c',
  'issue.c',
  'l1.c',
  'local.c',
  'lsu.c',
  'plan.c',
  'shared_memory.c',
  'sm.c',
  'tlb.c',
)
