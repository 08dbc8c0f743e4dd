loader_sources += files(
  'blocks.c', 'codec.c', 'encoding.c', 'file.c', 'formats.c', 'input.c', 'operations.c', 'pump.c',
  'reader.c', 'sass.c', 'selection.c', 'sorter.c', 'spill.c', 'stream.c',
)
loader_sources += files(
  'address_layout.c', 'address_rows.c', 'nvbit.c', 'nvbit_launches.c', 'nvbit_line.c',
  'record_detect.c', 'record_lines.c', 'record_stream.c',
)
loader_sources += files(
  'accel_sim/accel_sim.c', 'accel_sim/addresses.c', 'accel_sim/form.c', 'accel_sim/grouped.c',
  'accel_sim/header.c', 'accel_sim/lines.c', 'accel_sim/list.c', 'accel_sim/raw.c',
  'accel_sim/tracez.c',
)
loader_sources += files(
  'native/instruction.c', 'native/native.c', 'native/statement.c', 'native/words.c',
)
