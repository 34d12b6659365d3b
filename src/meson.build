# Each innermost folder is a library, which may use only those that it names. Its unit tests link
# against nothing else, so a call in the wrong direction fails to build.
src_inc = include_directories('.')

# Headers are always included by folder, so that core/base/limits.h never hides <limits.h>.
lib_settings = {'include_directories': src_inc, 'implicit_include_directories': false}

subdir('core')
subdir('assets')
subdir('platform')
subdir('server')

embed = find_program('server/daemon/embed.sh')
embedded = []
foreach list, inputs : {
  'spx_shipped_biomes': shipped_biomes,
  'spx_openapi': openapi_document,
  'spx_web_files': web_files,
}
  embedded += custom_target(
    output: list + '.c',
    command: [embed, list, inputs],
    capture: true,
  )
endforeach

daemon = executable(
  'spinifexd',
  'server/daemon/main.c',
  'server/daemon/demo.c',
  'server/daemon/descriptors.c',
  'server/daemon/options.c',
  embedded,
  dependencies: api_dep,
  install: true,
  kwargs: lib_settings,
)

# A build that carries its libraries inside it names their licences; see scripts/lib/dependencies.sh.
dependency_licences = meson.get_external_property('licences_of_dependencies', '')
if dependency_licences != ''
  install_subdir(dependency_licences, install_dir: licence_dir, strip_directory: true)
endif
