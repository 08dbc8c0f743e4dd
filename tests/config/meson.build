check_tests += {
  'config/blueprint': files('fixture.c', 'test_blueprint.c'),
  'config/extremes': files('fixture.c', 'test_extremes.c'),
  'config/values': files('fixture.c', 'test_values.c'),
  'config/yaml': files('fixture.c', 'test_yaml.c'),
}

key_reference = executable(
  'key_reference', 'key_reference.c',
  include_directories: private_include,
  dependencies: adamem_static_dep,
)
key_page = files('../../docs/configuration.md')
test('key-reference', key_reference, args: key_page, suite: 'config')
run_target('key-reference', command: [key_reference, key_page, '--write'])
