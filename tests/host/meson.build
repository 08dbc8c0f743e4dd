traffic_dep = declare_dependency(
  link_with: static_library(
    'traffic', 'traffic.c',
    include_directories: [public_include, private_include],
  ),
  dependencies: test_dep,
)

host_tests = {'requests': [], 'queues': [], 'state': [], 'kernels': [], 'sizes': [], 'threads': []}
wraps = []
foreach function : ['malloc', 'calloc', 'realloc', 'strdup', 'strndup', 'free']
  wraps += '-Wl,--wrap=' + function
endforeach
if cc.has_link_argument('-Wl,--wrap=no_such_function')
  host_tests += {'allocation': files('faulty_heap.c')}
endif

foreach name, sources : host_tests
  program = executable(
    'test_host_' + name, 'test_@0@.c'.format(name), sources,
    dependencies: traffic_dep,
    link_args: name == 'allocation' ? wraps : [],
  )
  test(
    name, program,
    suite: name == 'threads' ? ['host', 'threads'] : 'host',
    env: test_env,
    timeout: 300,
  )
endforeach

if is_variable('example_programs')
  test(
    'examples', python,
    args: files('test_examples.py'),
    env: {
      'ADAMEM_SOURCE': meson.project_source_root(),
      'ADAMEM_BUILD': meson.project_build_root(),
      'ADAMEM_PLUGIN': example_plugin.full_path(),
    },
    depends: [example_programs, example_plugin, get_variable('adamem_run', [])],
    suite: 'host',
    timeout: 300,
  )
endif

# Python cannot load a library that was built with a sanitizer.
if get_option('b_sanitize') == 'none'
  test(
    'python', python,
    args: files('test_python.py'),
    env: {'ADAMEM_LIBRARY': libadamem.get_shared_lib().full_path()},
    depends: libadamem.get_shared_lib(),
    suite: 'host',
    timeout: 300,
  )
endif
