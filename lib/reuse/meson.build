model_sources += files('lru_stack.c', 'reuse.c')
