test(
  'playground', python,
  args: [files('test_playground.py'), playground_page, adamem_hash],
  env: test_env,
  suite: ['playground', 'slow'],
  timeout: 300,
)
