import('pkgconfig').generate(
  libadamem,
  name: 'adamem',
  description: 'A cycle-approximate model of the memory path of Ada GPUs',
)

# Templates, as Meson's CMake module would need CMake itself to be installed.
static_modules = []
foreach name, dependency : {
  'yaml-0.1': yaml_dep, 'zlib': zlib_dep, 'liblzma': lzma_dep, 'libzstd': zstd_dep,
  'jansson': report_dep,
}
  static_modules += dependency.found() ? [name] : []
endforeach
cmake_values = {
  'VERSION': meson.project_version(),
  'POINTER_BYTES': cc.sizeof('void *'),
  'LIBDIR': get_option('prefix') / get_option('libdir'),
  'INCLUDEDIR': get_option('prefix') / get_option('includedir'),
  'SHARED_LIBRARY': fs.name(libadamem.get_shared_lib().full_path()),
  'STATIC_LIBRARY': fs.name(libadamem.get_static_lib().full_path()),
  'STATIC_MODULES': ' '.join(static_modules),
  'DEMANGLER_LIBRARY': demangler_library,
  'MATH_LIBRARY': math_dep.found() ? 'm' : '',
}
foreach name : ['adamemConfig.cmake', 'adamemConfigVersion.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    configuration: cmake_values,
    format: 'cmake@',
    install_dir: get_option('libdir') / 'cmake' / 'adamem',
  )
endforeach
