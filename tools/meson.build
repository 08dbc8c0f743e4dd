subdir('common')
subdir('run')
subdir('hash')
subdir('probe')
