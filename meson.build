project(
  'spinifex',
  'c',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=release'],
)

cc = meson.get_compiler('c')

# The same scene must give the same bytes on every compiler and CPU, so no fused multiply-adds.
# The two flags after it change no result: they let sqrt and comparisons be vectorised.
add_project_arguments(
  '-ffp-contract=off',
  '-fno-math-errno',
  '-fno-trapping-math',
  '-D_XOPEN_SOURCE=700',
  '-DSPX_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments(
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wvla',
    '-Wno-format-truncation',
  ),
  language: 'c',
)

openapi_document = files('proto/openapi.json')
licence_dir = get_option('datadir') / 'licenses/spinifex'

subdir('biomes')
subdir('clients/wasm')
subdir('clients/web')
subdir('src')
subdir('clients/c')
subdir('examples')
subdir('clients/cli')
if get_option('godot') != ''
  subdir('clients/godot')
endif
subdir('packaging')
subdir('tests')
