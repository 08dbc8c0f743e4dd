# It leaves the library's symbols for the tool to supply.
test_plugin = shared_module(
  'test_plugin', 'test_plugin.c',
  name_prefix: '',
  name_suffix: 'so',
  include_directories: public_include,
)

check_dram_log = executable(
  'check_dram_log', ['check_dram_log.c', '../memory/dram_checker.c'] + rig_sources,
  dependencies: test_dep,
)

suites = {'html': ['slow'], 'samples': ['slow'], 'estimate': ['slow'], 'modes': ['threads']}
foreach name : suites.keys() + [
  'contract', 'report', 'findings', 'inputs', 'outputs', 'logs', 'sweep', 'traces',
]
  test(
    name, python,
    args: ['-B', files('test_@0@.py'.format(name))],
    depends: [adamem_run, test_plugin, check_dram_log],
    suite: ['run'] + suites.get(name, []),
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
