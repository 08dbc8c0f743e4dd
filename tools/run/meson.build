adamem_run = executable(
  'adamem_run',
  files(
    'cli/grid.c', 'cli/listings.c', 'cli/options.c', 'cli/progress.c', 'cli/values.c',
    'summary/figure.c', 'summary/heat.c', 'summary/levels.c', 'summary/summary.c',
    'summary/table.c', 'summary/warnings.c',
    'simulation/breakdown.c', 'simulation/inputs.c', 'simulation/journey.c',
    'simulation/simulation.c',
    'report/chart_maps.c', 'report/chart_plots.c', 'report/html.c', 'report/json.c',
    'report/sentences.c', 'report/tables.c', 'report/text.c',
    'sweep/journal.c', 'sweep/plan.c', 'sweep/point.c', 'sweep/sweep.c',
    'main.c',
  ),
  dependencies: tools_common_dep,
  # Plugins call the library through the tool, so all of it is linked in and exported.
  link_whole: libadamem.get_static_lib(),
  export_dynamic: true,
  install: true,
)
