# The Godot add-on. The target `godot-addon` puts all of it in clients/godot/addons/spinifex.
godot = find_program(get_option('godot'), native: true)

godot_header = custom_target(
  output: 'gdextension_interface.h',
  command: ['sh', '-c', 'cd "$1" && "$2" --headless --quiet --dump-gdextension-interface', 'sh', '@OUTDIR@', godot],
)

extension_objects = static_library(
  'godot-extension',
  'src/air.c',
  'src/bins.c',
  'src/cells.c',
  'src/classes.c',
  'src/client.c',
  'src/lister.c',
  'src/records.c',
  'src/variant.c',
  'src/world.c',
  godot_header,
  include_directories: spinifex_inc,
  c_args: cc.get_supported_arguments('-Wno-strict-prototypes'), # for Godot's header
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

# The game's library has its own spx_client calls, which refuse, so the linker leaves the transport
# and libcurl out of it.
extension_sources = {'editor': [], 'game': files('../c/src/transport/absent.c')}
extension_libs = []
foreach user, sources : extension_sources
  extension_libs += shared_library(
    'spinifex_@0@.@1@.@2@'.format(user, host_machine.system(), host_machine.cpu_family()),
    sources,
    objects: extension_objects.extract_all_objects(recursive: false),
    link_with: library_objects,
    dependencies: library_deps,
    include_directories: [spinifex_inc, include_directories('../c/src')],
    gnu_symbol_visibility: 'hidden',
    link_args: '-Wl,--exclude-libs,ALL',
    name_prefix: 'lib',
  )
endforeach

alias_target(
  'godot-addon',
  custom_target(
    output: 'addons',
    command: [find_program('assemble.sh'), '@OUTPUT@/spinifex', extension_libs, daemon, spinifex],
    build_always_stale: true,
    build_by_default: false,
  ),
)
