model_sources += files('coalescer.c', 'shared_memory.c')
model_sources += files('collector.c', 'issue.c', 'l1.c', 'local.c', 'lsu.c', 'plan.c', 'sm.c', 'tlb.c')
