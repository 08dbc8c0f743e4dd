# A small GPU, in each of the spellings that a configuration allows.
extend: base.yaml
l1:
  sets: 4
  ways: 0x8
  policy: fifo
  hash: xor
  masks: [b7^b12, 0x2100]
sm.clock_mhz: 1500.5
pages:
  map: [[0x200000000, 0x38ca00000]]
