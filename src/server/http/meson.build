llhttp_dep = dependency('libllhttp', version: '>=8.1', required: false)
if not llhttp_dep.found()
  # Debian 12 has no libllhttp, but its node-llhttp package holds the generated C.
  llhttp_source_dir = '/usr/share/llhttp'
  if not import('fs').is_file(llhttp_source_dir / 'llhttp.c')
    error('llhttp 8.1 or later is missing. Install libllhttp-dev, or else node-llhttp.')
  endif
  llhttp_inc = include_directories('/usr/share/include/llhttp', is_system: true)
  llhttp_lib = static_library(
    'llhttp',
    llhttp_source_dir / 'api.c',
    llhttp_source_dir / 'http.c',
    llhttp_source_dir / 'llhttp.c',
    c_args: ['-DLLHTTP_STRICT_MODE=1', '-w'],
    include_directories: llhttp_inc,
    implicit_include_directories: false,
  )
  llhttp_dep = declare_dependency(link_with: llhttp_lib, include_directories: llhttp_inc)
endif

wslay_dep = cc.find_library('wslay', has_headers: 'wslay/wslay.h') # it has no pkg-config file

http_deps = [base_dep, metrics_dep, platform_dep]
http_lib = static_library(
  'http',
  'body.c',
  'connection.c',
  'exchange.c',
  'head.c',
  'listener.c',
  'output.c',
  'parser.c',
  'reply.c',
  'server.c',
  'spool.c',
  'url.c',
  'websocket.c',
  dependencies: [http_deps, llhttp_dep, wslay_dep, dependency('nettle')],
  kwargs: lib_settings,
)
http_dep = declare_dependency(link_with: http_lib, dependencies: http_deps)
