adamem_run = executable(
  'adamem_run',
  files(
    'breakdown.c', 'chart_maps.c', 'chart_plots.c', 'figure.c', 'follow.c', 'grid.c', 'heat.c',
    'help.c', 'inputs.c', 'levels.c', 'listings.c', 'main.c', 'options.c', 'progress.c',
    'report_html.c', 'report_json.c', 'report_text.c', 'sentences.c', 'simulation.c', 'summary.c',
    'sweep.c', 'sweep_journal.c', 'sweep_plan.c', 'sweep_point.c', 'table.c', 'tables.c',
    'warnings.c',
  ),
  dependencies: tools_common_dep,
  # Plugins call the library through the tool, so all of it is linked in and exported.
  link_whole: libadamem.get_static_lib(),
  export_dynamic: true,
  install: true,
)
