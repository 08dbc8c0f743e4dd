subdir('common')
subdir('run')
subdir('hash')
subdir('probe')

scdoc = find_program('scdoc', required: get_option('man'))
foreach tool : scdoc.found() ? ['run', 'hash', 'probe'] : []
  page = tool / 'adamem_@0@.1.scd'.format(tool)
  if fs.exists(page)
    custom_target(
      input: page,
      output: '@BASENAME@',
      command: scdoc,
      feed: true,
      capture: true,
      install: true,
      install_dir: get_option('mandir') / 'man1',
    )
  endif
endforeach
