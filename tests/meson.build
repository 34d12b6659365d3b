subdir('unit')
subdir('bench')
subdir('builds')
if not get_option('tests').disabled()
  subdir('faults')
  subdir('layers')
  subdir('probe')
endif
if not get_option('tests').disabled() or get_option('libfuzzer')
  subdir('fuzz')
endif
