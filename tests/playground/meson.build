test(
  'playground', python,
  args: [files('test_playground.py'), 'chromium', playground_pages, adamem_hash],
  env: test_env,
  suite: ['playground', 'slow'],
  timeout: 300,
)
