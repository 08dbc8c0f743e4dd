probe_data = custom_target(
  output: 'data.c',
  depfile: 'data.d',
  command: [
    python, files('embed.py'), meson.current_source_dir() / 'data', '@OUTPUT@', '@DEPFILE@',
  ],
)

adamem_probe = executable(
  'adamem_probe',
  files(
    'caches.c', 'curves.c', 'kernels.c', 'lab.c', 'launch.c', 'main.c', 'reading.c', 'report.c',
    'row.c', 'timing.c', 'walk.c',
  ),
  probe_data,
  dependencies: [tools_common_dep, threads_dep],
  install: true,
)
