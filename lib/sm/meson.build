model_sources += files('coalescer.c', 'shared_memory.c')
