# None of these needs CUDA, but for test_compile.py, which skips without it.
cuda_env = environment({
  'ADAMEM_SOURCE': meson.project_source_root(),
  'ADAMEM_BUILD': meson.project_build_root(),
  'PYTHONPATH': meson.project_source_root() / 'tests/run',
})
if lzma_dep.found()
  foreach name, suites : {'Short': ['cuda'], 'Long': ['cuda', 'slow']}
    test(
      'h200_' + name.to_lower(), python,
      args: ['-B', files('test_h200.py'), name],
      depends: adamem_run,
      suite: suites,
      env: cuda_env,
      timeout: 600,
    )
  endforeach
endif
