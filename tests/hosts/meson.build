is_sanitized = get_option('b_sanitize') != 'none'

if is_variable('adamem_dramsim3_dep')
  program = executable(
    'test_dramsim3', 'test_dramsim3.cpp', '../harness.c',
    include_directories: include_directories('..'),
    dependencies: [adamem_dramsim3_dep, adamem_dep, check_dep],
    cpp_args: meson.get_compiler('cpp').get_supported_arguments(
      '-Wno-gnu-zero-variadic-macro-arguments',
    ),
  )
  test('dramsim3', program, suite: 'hosts', timeout: 300)
endif

# The two ways in are those of the GNU linker and loader.
if is_variable('gpgpu_sim_dep') and host_machine.system() == 'linux'
  stand_in_include = include_directories('stand_in/src')
  stand_in_dep = declare_dependency(
    link_with: shared_library('stand_in', 'stand_in/library.cpp', include_directories: stand_in_include),
    link_whole: static_library('cores', 'stand_in/main.cpp', include_directories: stand_in_include),
    include_directories: stand_in_include,
  )
  ways_in = {
    'linked': executable(
      'linked_host', gpgpu_sim_hooks,
      cpp_args: '-DADM_WRAP',
      link_args: gpgpu_sim_wraps,
      dependencies: [stand_in_dep, gpgpu_sim_dep],
    ),
  }
  if not is_sanitized
    ways_in += {
      'preloaded': [
        executable('plain_host', dependencies: stand_in_dep, link_language: 'cpp'),
        shared_module(
          'preload', gpgpu_sim_hooks,
          include_directories: stand_in_include,
          link_args: gpgpu_sim_preload_args,
          dependencies: gpgpu_sim_dep,
        ),
      ],
    }
  endif
  foreach name, programs : ways_in
    test('gpgpu_sim_' + name, python, args: [files('test_gpgpu_sim.py'), programs], suite: 'hosts',
         timeout: 300)
  endforeach
endif

# Python cannot load a library that was built with a sanitizer.
if is_sanitized
  subdir_done()
endif
# Debian's packages, NumPy among them, are only for its own interpreter.
system_python = find_program('/usr/bin/python3', 'python3')
host_env = environment({
  'ADAMEM_SOURCE': meson.project_source_root(),
  'ADAMEM_BUILD': meson.project_build_root(),
  'ADAMEM_PREFIX': get_option('prefix'),
  'ADAMEM_LIBRARY': python_native.full_path(),
  'ADAMEM_RUN': is_variable('adamem_run') ? adamem_run.full_path() : '',
  'PYTHONDONTWRITEBYTECODE': '1',
})
host_env.set(
  'PYTHONPATH',
  meson.project_source_root() / 'lib/hosts/python', meson.project_source_root() / 'tests/packaging',
)
foreach name, suites : {'python': [], 'python_arrays': [], 'installed': ['slow']}
  test(
    name, system_python,
    args: files('test_@0@.py'.format(name)),
    env: host_env,
    depends: [python_native, get_variable('adamem_run', [])],
    suite: ['hosts'] + suites,
    timeout: 900,
  )
endforeach
