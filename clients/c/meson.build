# libspinifex. It takes in what it needs of src/core, src/assets/packs and src/platform.
spinifex_header = files('include/spinifex/spinifex.h')
spinifex_inc = include_directories('include')
curl_dep = dependency('libcurl', version: '>=7.68', required: get_option('transport'))

library_sources = files(
  'src/bake.c',
  'src/abi.c',
  'src/buffer.c',
  'src/camera.c',
  'src/clock.c',
  'src/files.c',
  'src/levels.c',
  'src/lists.c',
  'src/region.c',
  'src/state.c',
  'src/trample.c',
  'src/view.c',
  'src/wind.c',
  'src/world/edits.c',
  'src/world/feed.c',
  'src/world/ground.c',
  'src/world/handle.c',
  'src/world/match.c',
  'src/world/queries.c',
  'src/world/shapes.c',
)
library_deps = [pack_reader_dep, ground_view_dep, match_dep, platform_libc_dep]
private_libs = '-lcjson -lxxhash -lzstd -lm -pthread'
if curl_dep.found()
  library_sources += files(
    'src/transport/client.c',
    'src/transport/fetcher.c',
    'src/transport/http.c',
    'src/transport/mailbox.c',
    'src/transport/remote.c',
    'src/transport/session.c',
  )
  library_deps += [curl_dep]
  private_libs += ' -lcurl'
  if is_windows
    private_libs += ' -lzstd -lz -lws2_32 -liphlpapi -lbcrypt -lcrypt32 -lsecur32'
  endif
else
  library_sources += files('src/transport/absent.c')
endif

library_objects = static_library(
  'spinifex-objects',
  library_sources,
  dependencies: library_deps,
  include_directories: [spinifex_inc, include_directories('src')],
  implicit_include_directories: false,
  c_args: is_windows ? '-DSPX_API=__declspec(dllexport)' : [],
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

# The soname changes only if a program built against a release would break, which must not happen.
# On Windows it is spinifex.dll, which is the name that C# and engines look for.
library_naming = is_windows ? {'name_prefix': ''} : {'version': '1.0.0', 'soversion': '1'}
spinifex_lib = shared_library(
  'spinifex',
  objects: library_objects.extract_all_objects(recursive: false),
  dependencies: library_deps,
  link_args: '-Wl,--exclude-libs,ALL',
  install: true,
  kwargs: library_naming,
)
spinifex_dep = declare_dependency(link_with: spinifex_lib, include_directories: spinifex_inc)

# objcopy cannot hide symbols in code that is still to be optimised at link time.
archive_flags = []
if get_option('b_lto')
  archive_flags = cc.get_id() == 'gcc' ? ['-flto', '-flinker-output=nolto-rel'] : ['-flto']
endif
custom_target(
  output: 'libspinifex.a',
  command: [
    find_program('archive.sh'),
    '@OUTPUT@',
    spinifex_header,
    find_program('ar'),
    find_program('objcopy'),
    cc.cmd_array(),
    archive_flags,
    ['-Wl,--whole-archive', library_objects, '-Wl,--no-whole-archive'],
    ground_view_lib,
    [pack_reader_lib, platform_libc_lib, match_lib, queries_lib, world_lib, source_lib, scene_lib],
    [ecology_lib, maps_lib, culling_lib, wind_lib, bin_format_lib, base_lib],
  ],
  install: true,
  install_dir: get_option('libdir'),
)

install_headers(spinifex_header, subdir: 'spinifex')

# Meson makes a folder relative whenever it lies under the prefix.
pc_prefix = get_option('prefix')
if not get_option('libdir').startswith('/')
  pc_prefix = '${libdir}'
  foreach folder : get_option('libdir').split('/')
    pc_prefix = pc_prefix / '..'
  endforeach
endif
configure_file(
  input: 'spinifex.pc.in',
  output: 'spinifex.pc',
  configuration: {
    'INCLUDEDIR': pc_prefix / get_option('includedir'),
    'PRIVATE_LIBS': private_libs,
    'VERSION': meson.project_version(),
  },
  install_dir: get_option('libdir') / 'pkgconfig',
)
