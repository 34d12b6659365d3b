# What is installed besides the programs and the library. Only the systemd unit holds a full path.
data_dir = get_option('datadir') / 'spinifex'

configure_file(
  input: 'spinifexd.1.in',
  output: 'spinifexd.1',
  configuration: {'VERSION': meson.project_version()},
  install_dir: get_option('mandir') / 'man1',
  install_tag: 'man',
)

# systemd looks in lib, whatever libdir is.
configure_file(
  input: 'spinifexd.service.in',
  output: 'spinifexd.service',
  configuration: {'BINDIR': get_option('prefix') / get_option('bindir')},
  install_dir: 'lib/systemd/system',
)

install_subdir('../proto', install_dir: data_dir)
install_data(shipped_biomes, install_dir: data_dir / 'biomes')
install_data('nginx/spinifex.conf', install_dir: data_dir / 'nginx')
install_data('../LICENSE', install_dir: licence_dir, rename: 'spinifex.txt')

# Code that is compiled in, with the Debian package that it comes from. clients/web adds three.js, and
# clients/wasm its libraries.
bundled = {'cglm': 'libcglm-dev'}
if is_variable('llhttp_lib')
  bundled += {'llhttp': 'node-llhttp'}
endif
foreach name, package : bundled
  found = []
  foreach path : ['/usr/share/doc' / package / 'copyright', '/usr/share/licenses' / name / 'LICENSE']
    found += import('fs').is_file(path) ? path : []
  endforeach
  if found.length() > 0
    install_data(found[0], install_dir: licence_dir, rename: name + '.txt')
  else
    warning('The licence of @0@ was not found. Add it if you pass the programs on.'.format(name))
  endif
endforeach
