# One HTML file that holds the library as WebAssembly. docs/playground.md describes it.
wanted = get_option('playground').disable_auto_if(wrapped).require(
  jansson_dep.found(), error_message: 'the playground shares code with the tools',
)
playground_pages = disabler()
wasm_cc = find_program('clang', required: wanted)
if not wasm_cc.found()
  subdir_done()
endif
probe = run_command(
  wasm_cc, '--target=wasm32-wasi', '-mexec-model=reactor', '-xc', '/dev/null',
  '-o', meson.current_build_dir() / 'probe.wasm',
  check: false,
)
wanted = wanted.require(
  probe.returncode() == 0, error_message: 'it needs lld, wasi-libc and the wasm32 clang runtime',
)
if not wanted.allowed()
  subdir_done()
endif

# The native build of the same sources tracks their headers, and lets the C checks see the bridge.
bridge_sources = files('bridge.c', 'journey.c')
native_bridge = static_library(
  'bridge', bridge_sources,
  c_args: '-DWITH_SOLVER=1',
  include_directories: [public_include, private_include, hash_include],
)
root = meson.project_source_root()
wasm_compile = [
  wasm_cc, '--target=wasm32-wasi', '-std=c11', '-Os', '-ffp-contract=off',
  '-DADM_VERSION="@0@"'.format(meson.project_version()),
  '-I' + root / 'include', '-I' + root / 'lib', '-I' + root / 'tools/hash',
]
# The model is compiled once, into an object that both editions link.
model_object = custom_target(
  input: model_sources,
  output: 'model.wasm.o',
  depends: libadamem.get_static_lib(),
  command: [wasm_compile, '-nostdlib', '-Wl,--relocatable', '@INPUT@', '-o', '@OUTPUT@'],
)

# In the order of their imports.
scripts = files(
  'library.js', 'dom.js', 'state.js', 'fields.js', 'links.js', 'warp.js', 'masks.js', 'strides.js',
  'where.js', 'journey.js', 'runner.js', 'mystery.js', 'program.js', 'questions.js', 'main.js',
)
playground_pages = []
foreach edition, name : {'full': 'playground', 'student': 'playground-student'}
  with_solver = edition == 'full'
  wasm = custom_target(
    input: [bridge_sources, hash_core_sources, model_object],
    output: name + '.wasm',
    depends: [native_bridge, hash_core],
    command: [
      wasm_compile, '-mexec-model=reactor', '-DWITH_SOLVER=@0@'.format(with_solver.to_int()),
      '-Wl,--strip-all,--stack-first,-z,stack-size=1048576', '@INPUT@', '-o', '@OUTPUT@',
    ],
  )
  playground_pages += custom_target(
    input: ['page.html', 'page.css', wasm, scripts, with_solver ? 'solver.js' : []],
    output: name + '.html',
    command: [python, files('bundle.py'), edition, '@OUTPUT@', '@INPUT@'],
  )
endforeach
