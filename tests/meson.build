subdir('unit')
if not get_option('tests').disabled()
  subdir('probe')
endif
