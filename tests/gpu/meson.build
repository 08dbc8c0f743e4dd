check_tests += {'gpu/preset': files('test_preset.c')}
check_tests += {
  'gpu/client': files('test_client.c') + mock_sources,
  'gpu/dispatcher': files('test_dispatcher.c') + cores_sources,
  'gpu/properties': files('test_properties.c', 'random_config.c', 'random_workload.c') + rig_sources + program_sources,
  'gpu/sensitivity': files('test_sensitivity.c') + rig_sources + program_sources,
}
check_tests += {'gpu/stuck': files('test_stuck.c')}
