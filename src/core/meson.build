# It uses no file, socket, thread, lock or clock. Each folder may use only those above it.
subdir('base')
subdir('bin_format')
subdir('culling')
subdir('maps')
subdir('ecology')
subdir('wind')
subdir('scene')
subdir('source')
