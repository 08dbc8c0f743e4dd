foreach name : ['language', 'code', 'mistakes', 'reference', 'examples', 'wrapping']
  check_tests += {'kernel/' + name: files('test_@0@.c'.format(name), 'listing.c')}
endforeach
