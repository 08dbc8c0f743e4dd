# The model needs only the C library, so it also compiles to WebAssembly. Loaders read files.
model_sources = []
loader_sources = []
subdir('support')
subdir('engine')
subdir('address')
subdir('cache')
subdir('reuse')
subdir('sm')
subdir('memory')
subdir('gpu')
subdir('config')
subdir('input')
report_dep = dependency('jansson', required: false)
if report_dep.found()
  subdir('report')
endif

library_deps = [yaml_dep, threads_dep, math_dep, zlib_dep, lzma_dep, zstd_dep, report_dep, demangler_dep]
library_args = [
  '-DADM_VERSION="@0@"'.format(meson.project_version()),
  '-DADM_HAVE_DEMANGLER=@0@'.format(demangler_dep.found().to_int()),
  '-DADM_HAVE_ZLIB=@0@'.format(zlib_dep.found().to_int()),
  '-DADM_HAVE_LZMA=@0@'.format(lzma_dep.found().to_int()),
  '-DADM_HAVE_ZSTD=@0@'.format(zstd_dep.found().to_int()),
]

libadamem = both_libraries(
  'adamem', model_sources, loader_sources,
  c_args: library_args,
  include_directories: [public_include, private_include],
  dependencies: library_deps,
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  soversion: 0,
  install: not for_pip,
)

adamem_dep = declare_dependency(link_with: libadamem, include_directories: public_include)
adamem_static_dep = declare_dependency(
  link_with: libadamem.get_static_lib(),
  include_directories: public_include,
  dependencies: library_deps,
)
