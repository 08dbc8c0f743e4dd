key_sources = files('key_search.c', 'keys.c', 'value.c')
yaml_sources = files('yaml_flatten.c', 'yaml_reader.c')

embed_presets = executable(
  'embed_presets', 'embed_presets.c', support_sources, encoding_sources, key_sources, yaml_sources,
  c_args: '-DADM_VERSION="@0@"'.format(meson.project_version()),
  include_directories: [public_include, private_include],
  dependencies: dependency('yaml-0.1', native: true),
  # It runs during the build, where a sanitizer's runtime may not.
  override_options: ['b_sanitize=none', 'optimization=0'],
  native: true,
)

model_sources += custom_target(
  input: preset_files,
  output: 'presets.c',
  command: [embed_presets, '@OUTPUT@', '@INPUT@'],
)
model_sources += key_sources
model_sources += files(
  'blueprint.c', 'config.c', 'describe.c', 'design.c', 'extensions.c', 'rules.c', 'settings.c',
)
loader_sources += yaml_sources + files('load.c')
