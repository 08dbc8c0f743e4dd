test('tool', python, args: files('test_probe.py'), suite: 'probe', env: test_env,
     depends: adamem_probe, timeout: 300)

# adamem_probe exits with 1 when a reading leaves its tolerance.
test('quick', adamem_probe, suite: 'probe', timeout: 300,
     args: ['shared', 'rows', 'refresh', 'stores', 'fences', 'slices', 'sectors', 'cold-load',
            'l1-set', 'l2-set', 'alias', 'tlb', 'vadd-counters', 'kernel-times/vadd-1m'])
test('all', adamem_probe, suite: ['probe', 'slow'], timeout: 900,
     args: ['timing', 'caches', 'kernels', 'varied', 'curves'])
