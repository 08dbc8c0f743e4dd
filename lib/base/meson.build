model_sources += files('arena.c', 'clock.c', 'counters.c', 'error.c', 'profile.c')
