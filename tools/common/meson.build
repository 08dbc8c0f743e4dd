tools_common_dep = declare_dependency(
  link_with: static_library(
    'tools_common',
    files('config.c', 'json.c', 'lines.c', 'message.c', 'output.c', 'text.c'),
    include_directories: [public_include, private_include],
    dependencies: jansson_dep,
  ),
  # Of the private headers, the tools use only the general helpers in lib/support.
  include_directories: [include_directories('.'), private_include],
  dependencies: [adamem_static_dep, jansson_dep, math_dep, cc.find_library('dl', required: false)],
)
