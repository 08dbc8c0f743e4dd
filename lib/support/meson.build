# General helpers that know nothing of the model. The tools may use them too.
support_sources = files('arena.c', 'error.c', 'hash_map.c', 'scan.c', 'text.c')
encoding_sources = files('encoding.c')
model_sources += support_sources
loader_sources += encoding_sources
