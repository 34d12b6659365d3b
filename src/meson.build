# Each folder is a library that may use only those above it in this list. Its unit tests link
# against nothing else, so a call in the wrong direction fails to build.
src_inc = include_directories('.')

# Headers are always included by folder, so that base/limits.h never hides <limits.h>.
lib_settings = {'include_directories': src_inc, 'implicit_include_directories': false}

subdir('base')
subdir('wire')
subdir('sight')
subdir('field')
subdir('flora')
subdir('models')
subdir('wind')
subdir('scene')
subdir('store')
subdir('service')
subdir('formats')
subdir('net')
subdir('api')

embed = find_program('daemon/embed.sh')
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
  'main.c',
  'daemon/demo.c',
  'daemon/descriptors.c',
  'daemon/options.c',
  embedded,
  dependencies: api_dep,
  install: true,
  kwargs: lib_settings,
)
