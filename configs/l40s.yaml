# NVIDIA L40S (AD102): an L40 with a faster clock. rtx4090.yaml lists the sources.
version: 1
extend: l40

sm:
  clock_mhz: 2520               # MHz; documented (NVIDIA), the boost clock
