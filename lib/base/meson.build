model_sources += files('error.c')
