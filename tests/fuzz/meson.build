# libFuzzer targets: fuzz_<name>.c for each name. docs/building.md says how to run them.
fuzz_targets = [
  'accel_sim',
  'config',
  'contents',
  'native',
  'kernel',
  'listing',
  'nvbit',
  'records',
  'tracez',
]

foreach name : fuzz_targets
  source = files('fuzz_@0@.c'.format(name))
  source += name in ['nvbit', 'records'] ? files('../input/transcript.c') : []
  source += name in ['accel_sim', 'native', 'tracez'] ? files('../input/listing.c') : []
  source += name == 'kernel' ? files('../input/kernel/listing.c') : []
  # Without -Dfuzzers=true they are only compiled, so that they cannot rot.
  build_target(
    'fuzz_' + name, source,
    target_type: get_option('fuzzers') ? 'executable' : 'static_library',
    include_directories: private_include,
    dependencies: adamem_static_dep,
    link_args: '-fsanitize=fuzzer',
  )
endforeach

if jansson_dep.found()
  build_target(
    'fuzz_hash', 'fuzz_hash.c',
    target_type: get_option('fuzzers') ? 'executable' : 'static_library',
    dependencies: hash_core_dep,
    link_args: '-fsanitize=fuzzer',
  )
endif
