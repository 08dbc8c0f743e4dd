# These read ELF files with GNU tools, and a sanitizer would add symbols of its own.
if host_machine.system() == 'linux' and get_option('b_sanitize') == 'none'
  test(
    'interface', python,
    args: files('test_interface.py'),
    env: {
      'ADAMEM_SHARED_LIBRARY': libadamem.get_shared_lib().full_path(),
      'ADAMEM_STATIC_LIBRARY': libadamem.get_static_lib().full_path(),
    },
    depends: [libadamem.get_shared_lib(), libadamem.get_static_lib()],
    suite: 'packaging',
    timeout: 300,
  )
  foreach name : ['abi_check', 'install']
    test(
      name, python,
      args: files('test_@0@.py'.format(name)),
      suite: ['packaging', 'slow'],
      timeout: 900,
    )
  endforeach
endif
