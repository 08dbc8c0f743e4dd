loader_sources += files(
  '../support/figure.c', '../support/json.c',
  'charts.c', 'findings.c', 'hardware.c', 'levels.c', 'limit.c', 'misses.c', 'report.c',
  'site_loads.c', 'summary.c', 'summary_json.c', 'table.c', 'units.c',
)
