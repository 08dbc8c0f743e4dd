adamem_run = executable(
  'adamem_run',
  files(
    'cli/compress.c', 'cli/cores.c', 'cli/grid.c', 'cli/listings.c', 'cli/members.c',
    'cli/options.c', 'cli/progress.c', 'cli/values.c',
    'compile/compile.c', 'compile/process.c',
    'simulation/guard.c', 'simulation/inputs.c', 'simulation/journey.c', 'simulation/logs.c',
    'simulation/simulation.c', 'simulation/sorter.c',
    'report/comparison.c', 'report/json.c', 'report/sentences.c', 'report/tables.c',
    'report/text.c', 'report/view.c',
    'page/heat_maps.c', 'page/page.c', 'page/path.c', 'page/plots.c', 'page/style.c',
    'sweep/axis.c', 'sweep/journal.c', 'sweep/plan.c', 'sweep/point.c', 'sweep/sweep.c',
    'main.c',
  ),
  c_args: library_args,
  dependencies: tools_common_dep,
  # Plugins call the library through the tool, so all of it is linked in and exported.
  link_whole: libadamem.get_static_lib(),
  export_dynamic: true,
  install: true,
)
