version: 1
extend: l40
sm:
  count: 2
l2: {slices: 4, sets: 64, slice_hash: mix, set_hash: mix}
dram: {controllers: 2, banks: 4, bank_hash: mix}
