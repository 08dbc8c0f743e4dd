probe_descriptions = custom_target(
  output: 'descriptions.h',
  input: files(
    'kernels/cache_bw.kernel',
    'kernels/copy.kernel',
    'kernels/copy_stride32.kernel',
    'kernels/l2_bw.kernel',
    'kernels/pingpong.kernel',
    'kernels/scale_in_place.kernel',
    'kernels/stream_init.kernel',
    'kernels/stream_read.kernel',
    'kernels/stream_read_mib.kernel',
    'kernels/stream_scale.kernel',
    'kernels/transpose_naive.kernel',
    'kernels/transpose_naive_4rows.kernel',
    'kernels/transpose_tiled.kernel',
    'kernels/vadd.kernel',
    'kernels/wide_l1.kernel',
    'kernels/wide_l2.kernel',
  ),
  command: [python, files('embed.py'), '@OUTPUT@', '@INPUT@'],
)

adamem_probe = executable(
  'adamem_probe',
  files(
    'caches.c', 'curves.c', 'kernels.c', 'lab.c', 'launch.c', 'main.c', 'reading.c', 'report.c',
    'timing.c', 'walk.c',
  ),
  probe_descriptions,
  dependencies: [tools_common_dep, threads_dep],
  install: true,
)
