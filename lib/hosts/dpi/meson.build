libadamem_dpi = shared_library(
  'adamem-dpi', 'dpi.cpp',
  dependencies: host_model_dep,
  gnu_symbol_visibility: 'inlineshidden',
  soversion: 0,
  install: true,
  install_rpath: '$ORIGIN',
)
install_data('adamem_memory.sv', install_dir: get_option('datadir') / 'adamem' / 'sv')
pkgconfig.generate(
  libadamem_dpi,
  description: 'libadamem as a SystemVerilog module, through DPI-C',
  variables: {'module': '${prefix}' / get_option('datadir') / 'adamem/sv/adamem_memory.sv'},
)
