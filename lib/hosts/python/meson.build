# For pip, one shared object holds the whole library. Otherwise it only serves the tests.
if for_pip
  assert(report_dep.found(), 'the Python package needs jansson (Debian: libjansson-dev)')
  interpreter = import('python').find_installation()
  shared_module(
    '_native', 'arrays.c',
    name_prefix: '',
    name_suffix: 'so',
    include_directories: public_include,
    link_whole: libadamem.get_static_lib(),
    dependencies: library_deps,
    install: true,
    install_dir: interpreter.get_install_dir(pure: false, subdir: 'adamem'),
  )
  interpreter.install_sources(
    'adamem/__init__.py',
    'adamem/_arrays.py',
    'adamem/_core.py',
    'adamem/_gpu.py',
    'adamem/_run.py',
    'adamem/py.typed',
    pure: false,
    subdir: 'adamem',
  )
else
  python_native = shared_module(
    '_native', 'arrays.c',
    name_prefix: '',
    dependencies: adamem_dep,
  )
endif
