test(
  'core',
  executable('test_hash_core', 'test_core.c', dependencies: [test_dep, hash_core_dep]),
  suite: 'hash',
  env: test_env,
  timeout: 300,
)

foreach name : ['tool', 'course']
  test(
    name, python,
    args: files('test_@0@.py'.format(name)),
    depends: [adamem_hash, test_plugin],
    suite: 'hash',
    env: test_env,
    timeout: 300,
  )
endforeach
