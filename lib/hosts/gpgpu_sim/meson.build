# The tests build the hooks against a stand-in for the host's headers.
gpgpu_sim_hooks = files('hooks.cpp')
gpgpu_sim_dep = declare_dependency(
  link_with: static_library(
    'memory_side', 'memory_side.cpp',
    dependencies: host_model_dep,
    gnu_symbol_visibility: 'inlineshidden',
    build_by_default: false,
  ),
  dependencies: host_model_dep,
)
gpgpu_sim_wraps = [
  '-Wl,--wrap=_Z17icnt_wrapper_initv',
  '-Wl,--wrap=_ZN9gpgpu_sim18perf_memcpy_to_gpuEmm',
]
# The host's functions must not be looked for in the shells that it starts.
gpgpu_sim_preload_args = ['-Wl,-z,lazy']

tree = get_option('gpgpu_sim')
if tree == ''
  subdir_done()
endif
if not fs.is_absolute(tree) or not fs.exists(tree / 'src/gpgpu-sim/icnt_wrapper.h')
  error('gpgpu_sim must be the absolute path of a folder that holds src/gpgpu-sim/icnt_wrapper.h')
endif
host_headers = include_directories(
  tree / 'src', get_option('cuda') / 'include',
  is_system: true,
)

shared_module(
  'adamem-gpgpu-sim-preload', gpgpu_sim_hooks,
  include_directories: host_headers,
  dependencies: gpgpu_sim_dep,
  link_args: gpgpu_sim_preload_args,
  gnu_symbol_visibility: 'inlineshidden',
  install: true,
  install_rpath: '$ORIGIN',
)
pkgconfig.generate(
  static_library(
    'adamem-gpgpu-sim', gpgpu_sim_hooks,
    cpp_args: '-DADM_WRAP',
    include_directories: host_headers,
    dependencies: gpgpu_sim_dep,
    install: true,
  ),
  description: 'libadamem as the interconnect, L2 and DRAM of GPGPU-Sim',
  requires: 'adamem',
  libraries: gpgpu_sim_wraps,
  variables: {'preload': '${libdir}/libadamem-gpgpu-sim-preload.so'},
)
