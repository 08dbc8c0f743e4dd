# The core uses no files, so the playground compiles it to WebAssembly.
hash_core_sources = files(
  'core/gf2.c',
  'core/lab.c',
  'core/mystery.c',
  'core/numbers.c',
  'core/questions.c',
  'core/recover.c',
  'core/session.c',
  'core/stride.c',
  'core/timing.c',
)
hash_include = include_directories('.')
hash_core = static_library('hash_core', hash_core_sources, dependencies: tools_common_dep)
hash_core_dep = declare_dependency(
  link_with: hash_core,
  include_directories: hash_include,
  dependencies: tools_common_dep,
)

adamem_hash = executable(
  'adamem_hash',
  files(
    'check.c',
    'command.c',
    'compare.c',
    'course.c',
    'discover.c',
    'evict.c',
    'main.c',
    'where.c',
  ),
  dependencies: hash_core_dep,
  # For plugins, which call the library through the tool.
  link_whole: libadamem.get_static_lib(),
  export_dynamic: true,
  install: true,
)
