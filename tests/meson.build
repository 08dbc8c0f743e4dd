# Each folder adds {'suite/name': sources} to check_tests, or declares tests of its own.
check_tests = {}
test_env = environment({
  'ADAMEM_SOURCE': meson.project_source_root(),
  'ADAMEM_BUILD': meson.project_build_root(),
})
test_dep = declare_dependency(
  link_with: static_library('harness', 'harness.c', dependencies: check_dep),
  include_directories: [private_include, include_directories('.')],
  dependencies: [adamem_static_dep, check_dep],
  # Check's macros use GNU extensions.
  compile_args: cc.get_supported_arguments('-Wno-gnu-zero-variadic-macro-arguments'),
)

subdir('rigs')
subdir('support')
subdir('engine')
subdir('address')
subdir('cache')
subdir('reuse')
subdir('sm')
subdir('memory')
subdir('gpu')
subdir('config')
subdir('input')
subdir('input/kernel')
subdir('host')
subdir('hosts')
subdir('fuzz')
subdir('packaging')
subdir('release')
subdir('benchmarks')
if jansson_dep.found()
  subdir('run')
  subdir('cuda')
  subdir('hash')
  subdir('probe')
  subdir('playground')
endif

foreach name, sources : check_tests
  test(
    name.split('/')[1],
    executable('test_' + name.underscorify(), sources, dependencies: test_dep),
    suite: name.split('/')[0],
    env: test_env,
    timeout: 300,
  )
endforeach
