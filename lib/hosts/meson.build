# Adapters for other simulators, on the public headers alone. docs/hosts.md describes them.
subdir('python')

pkgconfig = import('pkgconfig')
wanted_hosts = {}
foreach name : ['dramsim3', 'dpi', 'systemc']
  wanted = get_option(name).disable_auto_if(wrapped or get_option('fuzzers'))
  wanted_hosts += {name: wanted.require(report_dep.found(), error_message: 'it needs jansson')}
endforeach

has_cpp = get_option('gpgpu_sim') != '' and add_languages('cpp', native: false)
assert(report_dep.found() or not has_cpp, 'the adapter for GPGPU-Sim needs jansson')
foreach name, wanted : wanted_hosts
  has_cpp = add_languages('cpp', native: false, required: wanted) or has_cpp
endforeach
if not has_cpp
  subdir_done()
endif

host_model = static_library(
  'host_model', 'common/model.cpp',
  include_directories: public_include,
  gnu_symbol_visibility: 'inlineshidden',
)
host_model_dep = declare_dependency(
  link_with: [host_model, libadamem.get_shared_lib()],
  include_directories: [public_include, include_directories('common')],
)

foreach name, wanted : wanted_hosts
  if wanted.allowed()
    subdir(name)
  endif
endforeach
subdir('gpgpu_sim')
