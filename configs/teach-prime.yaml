# teach-bits indexed by the line number modulo 31, which leaves one of its 32 sets unused.
version: 1
extend: teach-bits

l1:
  hash: prime                   # name; assumed
