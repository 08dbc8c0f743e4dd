foreach name : ['language', 'code', 'mistakes', 'reference', 'examples']
  check_tests += {'kernel/' + name: files('test_@0@.c'.format(name), 'listing.c')}
endforeach
