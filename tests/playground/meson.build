foreach browser : ['chromium', 'firefox']
  test(
    browser, python,
    args: [files('test_playground.py'), browser, playground_pages, adamem_hash],
    env: test_env,
    suite: ['playground', 'slow'],
    timeout: 300,
  )
endforeach
test(
  'bundle', python,
  args: [files('test_bundle.py'), playground_pages, adamem_hash],
  depends: adamem_run,
  env: test_env,
  suite: ['playground', 'slow'],
  timeout: 300,
)
