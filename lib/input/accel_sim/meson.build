loader_sources += files(
  'accel_sim.c',
  'addresses.c',
  'form.c',
  'grouped.c',
  'header.c',
  'lines.c',
  'list.c',
  'raw.c',
  'tracez.c',
)
