tools_common_dep = declare_dependency(
  link_with: static_library(
    'tools_common',
    files('config.c', 'json.c', 'message.c', 'output.c', 'text.c'),
    include_directories: public_include,
    dependencies: jansson_dep,
  ),
  include_directories: include_directories('.'),
  dependencies: [adamem_static_dep, jansson_dep, math_dep, cc.find_library('dl', required: false)],
)
