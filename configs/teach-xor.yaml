# teach-bits with the textbook XOR hash: three 5-bit fields of the address, XORed together.
version: 1
extend: teach-bits

l1:
  hash: xor                     # name; assumed
  masks: [0x21080, 0x42100, 0x84200, 0x108400, 0x210800]  # masks; assumed
