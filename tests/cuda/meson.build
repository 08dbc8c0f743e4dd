# None of these needs CUDA, but for test_compile.py, which skips without it.
cuda_env = environment({
  'ADAMEM_SOURCE': meson.project_source_root(),
  'ADAMEM_BUILD': meson.project_build_root(),
  'PYTHONPATH': meson.project_source_root() / 'tests/run',
})
cuda_tests = {
  'launches': [files('test_launches.py'), ['cuda']],
  'compile': [files('test_compile.py'), ['nvcc', 'slow']],
}
if lzma_dep.found()
  cuda_tests += {
    'h200_short': [[files('test_h200.py'), 'Short'], ['cuda']],
    'h200_long': [[files('test_h200.py'), 'Long'], ['cuda', 'slow']],
    'silicon': [files('test_silicon.py'), ['cuda', 'slow']],
  }
endif
foreach name, given : cuda_tests
  test(
    name, python,
    args: ['-B', given[0]],
    depends: adamem_run,
    suite: given[1],
    env: cuda_env,
    timeout: 600,
  )
endforeach
