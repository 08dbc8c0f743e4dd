# A 16 KiB L1 for teaching, indexed by a plain bit field: bits 7 to 11. The rest is an RTX 4090.
version: 1
extend: rtx4090

l1:
  sets: 32                      # sets; assumed: few enough to follow by hand
  ways: 4                       # ways; assumed
  hash: bits                    # name; assumed
