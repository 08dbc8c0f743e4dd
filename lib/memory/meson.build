model_sources += files(
  'crossbar.c',
  'dram/bank.c',
  'dram/controller.c',
  'dram/queue.c',
  'dram/scheduler.c',
  'l2.c',
)
