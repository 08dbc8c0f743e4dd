# General helpers that know nothing of the model. The tools may use them too.
support_sources = files('arena.c', 'error.c', 'hash_map.c', 'number.c', 'text.c')
model_sources += support_sources
