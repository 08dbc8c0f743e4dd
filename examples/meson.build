example_programs = []
foreach path : [
  'embedding/first_response', 'embedding/follow_load', 'embedding/own_cores',
  'embedding/own_functions', 'embedding/own_memory',
  'hosts/gem5_order', 'hosts/gpu_like', 'hosts/replay',
]
  example_programs += executable(path.split('/')[1], path + '.c', dependencies: adamem_static_dep)
endforeach

# A plugin links to nothing: adamem_run supplies the library's functions.
foreach name : ['prefetch', 'scheduler', 'plugin']
  set_variable('example_' + name, shared_module(
    name, 'plugin' / name + '.c',
    name_prefix: '',
    include_directories: public_include,
  ))
endforeach
