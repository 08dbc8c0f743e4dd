# What was built against release 0.1.0, or stored by it, must work with today's library and tools.
# headers/, inputs/ and outputs/ are that release's, and are never edited.
release_include = include_directories('headers')

foreach name : ['gpu', 'parts']
  program = executable(
    'test_release_' + name, 'test_@0@.c'.format(name), 'old_host.c',
    # This comes before test_dep's folders, so <adamem/...> is the release's.
    include_directories: release_include,
    dependencies: test_dep,
  )
  test(name, program, suite: 'release', env: test_env, timeout: 300)
endforeach

foreach name : ['headers', 'layers']
  test(name, python, args: files('test_@0@.py'.format(name)), suite: 'release', env: test_env,
       timeout: 300)
endforeach

# Python cannot load a library that was built with a sanitizer.
if get_option('b_sanitize') == 'none'
  test(
    'python', python,
    args: ['-B', files('test_python.py')],
    env: {
      'ADAMEM_LIBRARY': libadamem.get_shared_lib().full_path(),
      'PYTHONPATH': meson.project_source_root() / 'examples/hosts',
    },
    depends: libadamem.get_shared_lib(),
    suite: 'release',
    timeout: 300,
  )
endif

if jansson_dep.found()
  release_plugin = shared_module(
    'release_plugin', 'plugin.c',
    name_prefix: '',
    include_directories: release_include,
  )
  test(
    'tools', python,
    args: ['-B', files('test_tools.py')],
    env: {
      'ADAMEM_SOURCE': meson.project_source_root(),
      'ADAMEM_RUN': adamem_run.full_path(),
      'ADAMEM_HASH': adamem_hash.full_path(),
      'ADAMEM_PROBE': adamem_probe.full_path(),
      'ADAMEM_PLUGIN': release_plugin.full_path(),
    },
    depends: [adamem_run, adamem_hash, adamem_probe, release_plugin],
    suite: 'release',
    timeout: 600,
  )
endif
