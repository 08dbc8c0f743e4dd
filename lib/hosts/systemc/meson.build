if dependency('systemc', required: wanted_hosts['systemc']).found()
  install_headers('adamem_tlm.hpp', subdir: 'adamem/systemc')
  pkgconfig.generate(
    name: 'adamem-systemc',
    description: 'libadamem as a SystemC TLM-2.0 target',
    requires: ['adamem', 'systemc'],
    subdirs: 'adamem/systemc',
  )
endif
