model_sources += files(
  'crossbar.c',
  'dram/bank.c',
  'dram/channel.c',
  'dram/controller.c',
  'l2.c',
)
