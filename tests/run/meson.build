# It leaves the library's symbols for the tool to supply.
test_plugin = shared_module(
  'test_plugin', 'test_plugin.c',
  name_prefix: '',
  name_suffix: 'so',
  include_directories: public_include,
)

foreach name : ['contract', 'report', 'inputs', 'sweep', 'traces', 'html', 'samples']
  test(
    name, python,
    args: ['-B', files('test_@0@.py'.format(name))],
    depends: [adamem_run, test_plugin],
    suite: name in ['html', 'samples'] ? ['run', 'slow'] : 'run',
    env: test_env,
    timeout: 600,
  )
endforeach

if is_variable('example_prefetch')
  test(
    'plugins', python,
    args: ['-B', files('test_plugins.py')],
    depends: [adamem_run, example_prefetch, example_scheduler],
    suite: 'run',
    env: test_env,
  )
endif
