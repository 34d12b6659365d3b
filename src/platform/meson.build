# Every call that differs between systems, in two libraries. Both may use core/base.

# The part that libspinifex takes in, and so a game. It needs only the C library.
is_windows = host_machine.system() == 'windows'
platform_libc_deps = [base_dep, is_windows ? cc.find_library('ws2_32') : dependency('threads')]
platform_libc_lib = static_library(
  'platform-libc',
  'c_locale.c',
  'host.c',
  'steady_clock.c',
  'tasks.c',
  'threads.c',
  'whole_file.c',
  'wide_text.c',
  dependencies: platform_libc_deps,
  kwargs: lib_settings,
)
platform_libc_dep = declare_dependency(link_with: platform_libc_lib, dependencies: platform_libc_deps)

# The rest is for the daemon and the command line, and goes through libuv wherever that has a call.
# A header whose functions differ much has a file in each of posix and windows.
platform_deps = [platform_libc_dep, dependency('libuv', version: '>=1.34')]
system_sources = []
foreach name : ['file_locks', 'files', 'process', 'signals', 'sockets', 'terminal']
  system_sources += (is_windows ? 'windows' : 'posix') / name + '.c'
endforeach
platform_lib = static_library(
  'platform',
  'date.c',
  'files.c',
  'folders.c',
  'paths.c',
  'process.c',
  'random.c',
  'uv_result.c',
  system_sources,
  dependencies: platform_deps,
  kwargs: lib_settings,
)
platform_dep = declare_dependency(link_with: platform_lib, dependencies: platform_deps)
