# One HTML file that holds the library as WebAssembly. docs/playground.md describes it.
wanted = get_option('playground').disable_auto_if(wrapped).require(
  jansson_dep.found(), error_message: 'the playground shares code with the tools',
)
playground_page = disabler()
wasm_cc = find_program('clang', required: wanted)
if not wasm_cc.found()
  subdir_done()
endif
wasm_args = ['--target=wasm32-wasi', '-mexec-model=reactor']
probe = run_command(
  wasm_cc, wasm_args, '-xc', '/dev/null', '-o', meson.current_build_dir() / 'probe.wasm',
  check: false,
)
wanted = wanted.require(
  probe.returncode() == 0, error_message: 'it needs lld, wasi-libc and the wasm32 clang runtime',
)
if not wanted.allowed()
  subdir_done()
endif

# The native build of the same sources tracks their headers, and lets the C checks see the bridge.
native_bridge = static_library(
  'bridge', 'bridge.c',
  include_directories: [public_include, private_include, hash_include],
)
root = meson.project_source_root()
playground_wasm = custom_target(
  input: ['bridge.c', model_sources, hash_core_sources],
  output: 'adamem.wasm',
  depends: [native_bridge, hash_core, libadamem.get_static_lib()],
  command: [
    wasm_cc, wasm_args, '-std=c11', '-Os', '-ffp-contract=off',
    '-DADM_VERSION="@0@"'.format(meson.project_version()),
    '-I' + root / 'include', '-I' + root / 'lib', '-I' + root / 'tools/hash',
    '-Wl,--strip-all,--stack-first,-z,stack-size=1048576',
    '@INPUT@', '-o', '@OUTPUT@',
  ],
)

# The scripts come in the order of their imports.
playground_page = custom_target(
  input: [
    'page.html', 'page.css', playground_wasm,
    'library.js', 'dom.js', 'state.js', 'warp.js', 'masks.js', 'strides.js', 'where.js',
    'program.js', 'mystery.js', 'questions.js', 'main.js',
  ],
  output: 'playground.html',
  command: [python, files('bundle.py'), '@OUTPUT@', '@INPUT@'],
)
