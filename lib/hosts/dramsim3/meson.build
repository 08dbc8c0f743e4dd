libadamem_dramsim3 = shared_library(
  'adamem-dramsim3', 'memory_system.cpp',
  dependencies: [host_model_dep, threads_dep],
  gnu_symbol_visibility: 'inlineshidden',
  soversion: 0,
  install: true,
  install_rpath: '$ORIGIN',
)
adamem_dramsim3_dep = declare_dependency(link_with: libadamem_dramsim3, include_directories: '.')
meson.override_dependency('adamem-dramsim3', adamem_dramsim3_dep)
install_headers('dramsim3.h', subdir: 'adamem/dramsim3')
pkgconfig.generate(
  libadamem_dramsim3,
  description: 'The interface of DRAMsim3 over libadamem',
  subdirs: 'adamem/dramsim3',
  variables: {'tree': '${libdir}/adamem/DRAMsim3'},
)

# A folder in the shape of a built DRAMsim3, which is what gem5 and most other hosts look for.
tree = get_option('libdir') / 'adamem' / 'DRAMsim3'
install_data('dramsim3.h', install_dir: tree / 'src')
foreach link, target : {
  'libdramsim3.so': 'libadamem-dramsim3.so.0',
  'libadamem-dramsim3.so.0': 'libadamem-dramsim3.so.0',
  'libadamem.so.0': 'libadamem.so.0',
}
  install_symlink(link, pointing_to: '../..' / target, install_dir: tree)
endforeach
