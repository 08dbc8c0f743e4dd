model_sources += files('bank.c', 'cache.c', 'channel.c', 'crossbar.c', 'dram.c', 'l2.c', 'policy.c')
