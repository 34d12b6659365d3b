# Each folder may use the rest of src, and those above it.
subdir('metrics')
subdir('store')
subdir('service')
subdir('http')
subdir('calls')
subdir('handlers')
subdir('api')
