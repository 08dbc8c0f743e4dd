project(
  'libadamem', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: [
    'c_std=c11', 'cpp_std=c++17', 'buildtype=release', 'warning_level=3', 'default_library=both',
  ],
)

fs = import('fs')
cc = meson.get_compiler('c')
add_project_arguments(
  cc.get_supported_arguments(
    '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla',
    # Fused multiply-adds round differently, and results must not depend on the processor.
    '-ffp-contract=off',
  ),
  '-D_POSIX_C_SOURCE=200809L',
  '-D_FILE_OFFSET_BITS=64',
  language: 'c',
)

if get_option('fuzzers')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'c')
  add_project_link_arguments('-fsanitize=fuzzer-no-link', language: 'c')
endif

yaml_dep = dependency('yaml-0.1')
threads_dep = dependency('threads')
math_dep = cc.find_library('m', required: false)
zlib_dep = dependency('zlib', required: get_option('zlib'))
lzma_dep = dependency('liblzma', required: get_option('lzma'))
zstd_dep = dependency('libzstd', required: get_option('zstd'))
# The C++ runtime library demangles the names of compiled kernels.
demangler_dep = dependency('', required: false)
demangler_library = ''
foreach name : ['stdc++', 'c++']
  candidate = cc.find_library(name, required: false)
  if demangler_library == '' and candidate.found()
    if cc.has_function('__cxa_demangle', dependencies: candidate)
      demangler_dep = candidate
      demangler_library = name
    endif
  endif
endforeach
# A project that wraps this one gets the library alone, unless it asks for more.
wrapped = meson.is_subproject()
for_pip = get_option('for_pip')
jansson_dep = dependency('jansson', required: get_option('tools').disable_auto_if(wrapped))
check_dep = dependency('check', required: get_option('tests').disable_auto_if(wrapped))
python = find_program('python3')

public_include = include_directories('include')
private_include = include_directories('lib')

subdir('configs')
subdir('lib')
if for_pip
  subdir('lib/hosts/python')
  subdir_done()
endif
subdir('tools/packaging')
subdir('lib/hosts')
install_subdir('include/adamem', install_dir: get_option('includedir'))
meson.override_dependency('adamem', adamem_dep, static: false)
meson.override_dependency('adamem', adamem_static_dep, static: true)

if jansson_dep.found()
  subdir('tools')
endif
subdir('tools/playground')
if get_option('examples') and not wrapped
  subdir('examples')
endif
if check_dep.found()
  subdir('tests')
endif
