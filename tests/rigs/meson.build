rig_sources = files('rig.c')
mock_sources = rig_sources + files('mock.c')
program_sources = files('program.c')
cores_sources = mock_sources + program_sources + files('cores.c')
