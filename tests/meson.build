subdir('unit')
if not get_option('tests').disabled()
  subdir('faults')
  subdir('probe')
endif
