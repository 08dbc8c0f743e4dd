subdir('common')
subdir('run')
subdir('hash')
subdir('probe')

scdoc = find_program('scdoc', required: get_option('man'))
foreach tool : scdoc.found() ? ['run', 'hash', 'probe'] : []
  custom_target(
    input: tool / 'adamem_@0@.1.scd'.format(tool),
    output: '@BASENAME@',
    command: scdoc,
    feed: true,
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
endforeach
