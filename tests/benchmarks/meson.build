usage = executable('usage', 'usage.c')

if jansson_dep.found()
  foreach name : ['speed', 'modes', 'estimates', 'scaling']
    benchmark(
      name, python,
      args: [files(name + '.py'), meson.project_build_root()],
      depends: [usage, adamem_run],
      timeout: 0,
      verbose: true,
    )
  endforeach
endif

if is_variable('host_env')
  benchmark(
    'arrays', system_python,
    args: [files('arrays.py'), executable('loops', 'loops.c', dependencies: adamem_dep)],
    env: host_env,
    depends: python_native,
    timeout: 0,
    verbose: true,
  )
endif
