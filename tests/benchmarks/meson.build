usage = executable('usage', 'usage.c')

if jansson_dep.found()
  benchmark(
    'speed', python,
    args: [files('speed.py'), meson.project_build_root()],
    depends: [usage, adamem_run],
    timeout: 0,
    verbose: true,
  )
endif

if jansson_dep.found()
  benchmark(
    'scaling', python,
    args: [files('scaling.py'), meson.project_build_root()],
    depends: [usage, adamem_run],
    timeout: 0,
    verbose: true,
  )
endif
